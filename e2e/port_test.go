package e2e

import (
	"bufio"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
)

const completions = "/v1/chat/completions"

var (
	hello   = []object{{"role": "user", "content": "hello"}}
	weather = []object{{"type": "function", "function": object{"name": "weather", "parameters": object{"type": "object"}}}}
)

func (s *stack) complete(body any) (status int, text string) {
	s.t.Helper()
	return s.fetch(s.request("adapter", http.MethodPost, completions, body))
}

func TestPortCompletes(t *testing.T) {
	s := withWork(newStack(t)).up()
	_, list := s.fetch(s.request("adapter", http.MethodGet, "/v1/models", nil))
	wantText(t, list, `"object":"list"`, `"id":"work/big"`, `"id":"work/small"`)

	for model, answer := range map[string]reply{
		"work/big":   {reasoning: "Hm.", text: "Looking.", calls: []call{{"weather", `{"city":"北京"}`}}},
		"work/small": {reasoning: "Hm.", text: "Looking.\n" + toolBlock("weather", object{"city": "北京"})},
	} {
		s.model.play(answer, answer)
		for _, stream := range []bool{false, true} {
			status, body := s.complete(object{
				"model": model, "messages": hello, "tools": weather, "temperature": 0.5, "stream": stream, "stream_options": object{"include_usage": true},
			})
			wantEqual(t, "status", status, http.StatusOK)
			wantText(t, body, `"reasoning_content":"Hm."`, `"content":"Looking."`, `{"arguments":"{\"city\":\"北京\"}","name":"weather"}`,
				`"finish_reason":"tool_calls"`, `"total_tokens":110`, `"cached_tokens":64`, `"model":"`+model+`"`)
			wantEqual(t, "streamed", strings.HasSuffix(body, "data: [DONE]\n\n"), stream)
			wantEqual(t, "markers", strings.Count(body, "<<<"), 0)
			wantText(t, string(s.model.lastRequest().raw), `"temperature":0.5`)
		}
	}

	s.model.play(says("It is sunny."), says(toolBlock("weather", object{})))
	_, body := s.complete(object{"model": "small", "messages": hello, "tools": weather, "tool_choice": "required"})
	wantText(t, body, `"finish_reason":"tool_calls"`, `"total_tokens":220`)

	s.model.play(says("<｜DSML｜invoke>"), says("Hello."))
	_, body = s.complete(object{"messages": hello, "stream": true})
	wantText(t, body, `"content":"Hello."`)
	wantEqual(t, "markup", strings.Count(body, "DSML"), 0)
}

func TestPortFails(t *testing.T) {
	s := withWork(newStack(t)).up()
	cut := func(finish any) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			sendDelta(w, object{"content": "So"}, nil)
			sendDelta(w, callDelta(0, "a", "weather", "{}"), finish)
		}
	}
	for _, c := range []struct {
		model    string
		upstream http.HandlerFunc
		status   int
		want     string
	}{
		{"nope", nil, 404, `"code":"model_not_found"`},
		{"deepseek-web/deepseek-v4-flash", nil, 503, "muyu login deepseek-web"},
		{"big", refuse(429, "slow down"), 429, `"type":"rate_limit_error"`},
		{"big", refuse(400, "maximum context length"), 400, `"code":"context_length_exceeded"`},
		{"big", cut(nil), 200, `data: {"error":{"code":"truncated"`},
		{"big", cut("length"), 200, `"finish_reason":"length"`},
	} {
		s.model.play(reply{raw: c.upstream})
		status, body := s.complete(object{"model": c.model, "messages": hello, "stream": true})
		wantEqual(t, "status for "+c.want, status, c.status)
		wantText(t, body, c.want)
		wantEqual(t, "calls", strings.Count(body, "tool_calls"), 0)
	}
	for token, want := range map[string]int{modelKey: 401, s.token(api.Read): 403} {
		r := s.request("adapter", http.MethodPost, completions, object{"messages": hello})
		r.Header.Set("Authorization", "Bearer "+token)
		status, body := s.fetch(r)
		wantEqual(t, "status", status, want)
		wantText(t, body, `"type":"`, "muyu token")
	}
}

func TestClientThatLeavesCancelsTheRequest(t *testing.T) {
	s := newStack(t).up()
	cancelled := make(chan struct{})
	s.model.play(reply{raw: func(w http.ResponseWriter, r *http.Request) {
		sendDelta(w, object{"content": "First"}, nil)
		<-r.Context().Done()
		close(cancelled)
	}})
	response, err := http.DefaultClient.Do(s.request("adapter", http.MethodPost, completions, object{"messages": hello, "stream": true}))
	s.must(err)
	first, _ := bufio.NewReader(response.Body).ReadString('\n')
	wantText(t, first, "First")
	s.must(response.Body.Close())
	select {
	case <-cancelled:
	case <-s.ctx().Done():
		t.Error("the provider's request goes on")
	}
}

var clientScript = flag.String("openai-client", "", "the script that TestOfficialClient runs")

func TestOfficialClient(t *testing.T) {
	if *clientScript == "" {
		t.Skip("run `npm ci && npm test` in e2e/openai-client")
	}
	s := newStack(t).configure(textOnly).up()
	s.model.answer(func(r request) reply {
		if _, result, found := strings.Cut(r.last(), "<<<TOOL_RESULT weather>>>\n"); found {
			return says("<<<FINAL>>>\nIt is " + strings.TrimSuffix(result, "\n<<<END_TOOL_RESULT>>>"))
		}
		return reply{reasoning: "Hm.", text: "Looking.\n" + toolBlock("weather", object{"city": "北京"})}
	})
	client := exec.Command(need(t, "node"), *clientScript)
	client.Env = append(os.Environ(), "OPENAI_BASE_URL=http://"+s.service("adapter").Addr+"/v1", "OPENAI_API_KEY="+s.token(api.Owner))
	if r := s.launch(client).wait(); r.code != 0 {
		t.Errorf("%s%s", r.stdout, r.stderr)
	}
	wantEqual(t, "requests", len(s.model.requests()), 2)
	wantOnlyText(s)
}
