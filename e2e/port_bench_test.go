package e2e

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/deepseekweb/pow"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const webChallenge, webCompletion = "/api/v0/chat/create_pow_challenge", "/api/v0/chat/completion"

// instantProvider answers at once, as an API and as the web chat. Its proof of work takes one hash, since that has a row of its own.
func instantProvider(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	switch digest := pow.Hash("_0_0"); {
	case r.URL.Path == webCompletion:
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "event: ready\ndata: {\"response_message_id\":2}\n\n",
			`data: {"v":{"response":{"status":"FINISHED","fragments":[{"type":"RESPONSE","content":"Hello"}]}}}`, "\n\n")
	case strings.HasPrefix(r.URL.Path, "/api/"):
		_, _ = w.Write(event.JSON(object{"code": 0, "data": object{"biz_data": object{
			"id": event.NewID(), "challenge": pow.Puzzle{Algorithm: pow.Algorithm, Challenge: hex.EncodeToString(digest[:]), Difficulty: 1},
		}}}))
	default:
		sendDelta(w, object{"content": "Hello"}, nil)
		sendDelta(w, object{}, "stop")
	}
}

// codingHistory has about size bytes of commands and their output, and ends with a question.
func codingHistory(size int) []object {
	messages := []object{{"role": "user", "content": "Mend it."}}
	for i := 0; size > 0; i++ {
		id := fmt.Sprint("call_", i)
		step := []object{
			{"role": "assistant", "content": "Let me look.", "reasoning_content": strings.Repeat("It may be in that file. ", 10), "tool_calls": []object{
				{"id": id, "type": "function", "function": object{"name": "shell", "arguments": fmt.Sprintf(`{"command":"cat %d.go"}`, i)}},
			}},
			{"role": "tool", "tool_call_id": id, "content": strings.Repeat("if a < b { say(\"木鱼\") }\n", 50)},
		}
		messages, size = append(messages, step...), size-len(event.JSON(step))
	}
	return append(messages, object{"role": "user", "content": "Well?"})
}

// BenchmarkTargetFirstToken times the first token straight from the provider and through the adapter's port,
// in turn, for a request of 100 KB and of 1 MB. It reports the difference of the medians.
func BenchmarkTargetFirstToken(b *testing.B) {
	upstream := httptest.NewServer(http.HandlerFunc(instantProvider))
	defer upstream.Close()
	s := newStack(b).configure(fmt.Sprintf(`login.keychain = false
		providers.p = { base_url = %q, models = { native = {}, text.protocol = "text" } }
		providers.deepseek-web.base_url = %[1]q`, upstream.URL)).up()
	defer s.down()
	do(s, api.LogIn, api.LoginRequest{Provider: "deepseek-web", Key: webToken, AcceptRisk: true})
	port, token := "http://"+s.service("adapter").Addr+completions, s.token(api.Owner)

	// until posts a body, and gives the time to the first line that has a word.
	until := func(b *testing.B, word, url string, body []byte) time.Duration {
		r, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
		r.Header.Set("Authorization", "Bearer "+token)
		start := time.Now()
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			b.Fatal(err)
		}
		defer response.Body.Close()
		lines := bufio.NewScanner(response.Body)
		for !strings.Contains(lines.Text(), word) {
			if !lines.Scan() {
				b.Fatal(response.Status)
			}
		}
		took := time.Since(start)
		_, _ = io.Copy(io.Discard, response.Body)
		return took
	}
	tools := []object{{"type": "function", "function": object{"name": "shell", "parameters": object{"properties": object{"command": object{"type": "string"}}}}}}
	for _, way := range [][2]string{{"native", "p/native"}, {"text", "p/text"}, {"web", "deepseek-web/deepseek-v4-flash"}} {
		for _, times := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dx", way[0], times), func(b *testing.B) {
				request := object{"model": way[1], "messages": codingHistory(times * 100_000), "tools": tools, "stream": true}
				until(b, "Hello", port, event.JSON(request)) // from here on, the web chat has the history
				request["messages"] = append(request["messages"].([]object), object{"role": "assistant", "content": "Hello"}, object{"role": "user", "content": "Go on."})
				body := event.JSON(request)
				var direct, through []time.Duration
				for b.Loop() {
					if way[0] == "web" {
						direct = append(direct, until(b, "challenge", upstream.URL+webChallenge, nil)+until(b, "Hello", upstream.URL+webCompletion, body))
					} else {
						direct = append(direct, until(b, "Hello", upstream.URL+completions, body))
					}
					through = append(through, until(b, "Hello", port, body))
				}
				median := func(d []time.Duration) float64 { return slices.Sorted(slices.Values(d))[len(d)/2].Seconds() * 1000 }
				b.ReportMetric(median(through)-median(direct), "ms")
			})
		}
	}
}
