package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

const quickRetries = "[adapter]\nretries = 2\nretry_wait_ms = 10\n"

// faulty sends a call that must never run, and then ends as end says.
func faulty(arguments string, end http.HandlerFunc) reply {
	return reply{raw: func(w http.ResponseWriter, r *http.Request) {
		sendDelta(w, callDelta(0, "faulty", "shell", arguments), nil)
		end(w, r)
	}}
}

// Case T2.
func TestNothingRunsFromAnIncompleteReply(t *testing.T) {
	const whole = `{"command":"echo ran > ran"}`
	drop := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	finish := func(reason string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { sendDelta(w, object{}, reason) }
	}
	for name, c := range map[string]struct {
		reply        reply
		config, want string
	}{
		"cut":       {reply: faulty(whole[:20], drop), want: "was cut off"},
		"dropped":   {reply: faulty(whole, drop), want: "was cut off"},
		"no finish": {reply: faulty(whole, func(http.ResponseWriter, *http.Request) {}), want: "was cut off"},
		"length":    {reply: faulty(whole, finish("length")), want: "output limit"},
		"malformed": {reply: faulty(whole+"}", finish("tool_calls")), want: "malformed tool call"},
		"silent":    {faulty(whole, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), "idle_timeout_s = 1", "went silent"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t).configure(quickRetries + c.config)
			s.model.answer(func(request) reply { return c.reply })
			r := s.muyu("run", "--mode", "full", "go")
			wantEqual(t, "exit", r.code, 1)
			wantText(t, r.stderr, "after 3 attempts", c.want)
			wantEqual(t, "ran", s.read("ran"), "")
			if f := all[event.ModelFailed](s); len(f) != 3 || f[0].RetryMS < 10 || f[1].RetryMS < 20 || f[2].RetryMS != 0 {
				t.Errorf("want two growing waits and an end, got %s", event.JSON(f))
			}
			wantPrefixStable(s)
		})
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	s := newStack(t).configure(quickRetries)
	s.model.play(reply{raw: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "1")
		refuse(429, "slow down")(w, r)
	}})
	s.ok("run", "go")
	wantEqual(t, "wait", all[event.ModelFailed](s)[0].RetryMS, 1000)
	if e := s.events("--type", "model.*"); e[1].Time.Sub(e[0].Time).Milliseconds() < 999 {
		t.Errorf("asked again at %v, after a refusal at %v", e[1].Time, e[0].Time)
	}
}

func TestProviderFaultIsExplainedAndTheMessageKept(t *testing.T) {
	for name, c := range map[string]struct {
		env   []string
		reply reply
		want  []string
	}{
		"no key":      {env: []string{"MUYU_BASE_URL=", "MUYU_API_KEY="}, want: []string{"deepseek is not set up", "set DEEPSEEK_API_KEY"}},
		"wrong key":   {env: []string{"MUYU_API_KEY=sk-wrong-key"}, want: []string{"refused the key", "correct MUYU_API_KEY"}},
		"bad URL":     {env: []string{"MUYU_BASE_URL=localhost:1"}, want: []string{"MUYU_BASE_URL is wrong", "http://"}},
		"no balance":  {reply: reply{raw: refuse(402, "Insufficient Balance")}, want: []string{"has no balance", "top it up"}},
		"overflow":    {reply: reply{raw: refuse(400, "This model's maximum context length is 8 tokens")}, want: []string{"overflows", "larger context"}},
		"wrong path":  {reply: reply{raw: http.NotFound}, want: []string{"no such model or API", "/v1"}},
		"unreachable": {reply: reply{raw: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }}, want: []string{"cannot reach", "check that it is running"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t).configure(quickRetries)
			good := s.env
			s.env = append(s.env, c.env...)
			s.model.answer(func(request) reply { return c.reply })
			r := s.muyu("run", "the task")
			wantEqual(t, "exit", r.code, 1)
			wantEqual(t, "messages", strings.Count(r.stderr, "muyu:"), 1)
			wantText(t, r.stderr, c.want...)
			wantNowhereInHome(s, "sk-wrong-key")

			s.env = good
			s.model.play()
			s.ok("run", "--continue")
			wantEqual(t, "kept", userMessages(s), "the task")
		})
	}
}

func TestServerThatRefusesReasoningStillWorks(t *testing.T) {
	s := newStack(t)
	s.model.serveAll(func(w http.ResponseWriter, r *http.Request) {
		var req request
		s.must(req.read(r))
		switch {
		case strings.Contains(string(req.raw), `"reasoning_content"`):
			refuse(400, "property 'reasoning_content' is unsupported")(w, r)
		case len(req.texts("tool")) == 0:
			sendDelta(w, object{"reasoning": `say "reasoning_content":"\`}, nil)
			sendDelta(w, callDelta(0, "a", "shell", `{"command":"echo hi"}`), "tool_calls")
		default:
			sendDelta(w, object{"content": "done"}, "stop")
		}
	})
	wantEqual(t, "answer", s.ok("run", "--mode", "full", "go"), "done\n")
}

func TestDifferingProviderVariablesAreNamed(t *testing.T) {
	s := newStack(t).up()
	s.env = append(s.env, "MUYU_MODEL=other", "MUYU_API_KEY=sk-other", "MUYU_BASE_URL=")
	r := s.muyu("run", "go")
	wantEqual(t, "exit", r.code, 1)
	wantText(t, r.stderr, "another MUYU_API_KEY, MUYU_MODEL;")
	wantEqual(t, "events", len(s.events()), 0)
}

func walkHome(s *stack, visit func(path string, content []byte)) {
	s.must(filepath.WalkDir(string(s.home), func(path string, entry fs.DirEntry, _ error) error {
		if content, err := os.ReadFile(path); err == nil && !entry.IsDir() {
			visit(path, content)
		}
		return nil
	}))
}

func wantNowhereInHome(s *stack, text string) {
	walkHome(s, func(path string, content []byte) {
		if strings.Contains(string(content), text) {
			s.t.Errorf("%s holds %q", path, text)
		}
	})
}

// Case T9.
func TestDeltasAreNotStored(t *testing.T) {
	s := newStack(t).up()
	size := func() (n int) {
		walkHome(s, func(_ string, content []byte) { n += len(content) })
		return n
	}
	before := size()
	s.model.play(reply{raw: func(w http.ResponseWriter, _ *http.Request) {
		for i := range 20_000 {
			sendDelta(w, object{"content": fmt.Sprintf("%05d", i)}, nil)
		}
		sendDelta(w, object{}, "stop")
	}})
	wantEqual(t, "length of the answer", len(s.ok("run", "go")), 100_001)
	if grown := size() - before; grown >= 300_000 {
		t.Errorf("the home grew by %d bytes", grown)
	}
}
