package e2e

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

// llamaStack skips the test unless TEST_GGUF names a chat model for llama.cpp.
func llamaStack(t *testing.T, settings, repeatPenalty string) *stack {
	gguf := os.Getenv("TEST_GGUF")
	if gguf == "" {
		t.Skip("opt in with TEST_GGUF")
	}
	s := newStack(t).configure("[adapter]\nmax_tokens = 400\n" + settings)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	addr := free.Addr().String()
	s.must(free.Close())
	_, port, _ := net.SplitHostPort(addr)
	s.launch(exec.Command(need(t, "llama-server"), "--model", gguf, "--host", "127.0.0.1", "--port", port,
		"--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--temp", "0", "--repeat-penalty", repeatPenalty, "--jinja"))
	eventually(t, "the model is loaded", func() bool {
		response, err := http.Get("http://" + addr + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	s.env = append(s.env, "MUYU_BASE_URL=http://"+addr+"/v1", "MUYU_API_KEY=", "MUYU_MODEL=")
	return s
}

func TestRealModelServer(t *testing.T) {
	s := llamaStack(t, "", "1.2")
	answer := s.ok("run", "--mode", "plan", "What is the capital of France? Answer in one word.")
	t.Logf("the model said %q", answer)
	wantText(t, answer, "Paris")
	if usage := all[event.ModelReplied](s)[0].Usage; usage.Prompt == 0 || usage.Completion == 0 {
		t.Errorf("usage: %+v", usage)
	}

	r := s.muyu("run", "--continue", strings.Repeat("one two three ", 3000))
	t.Log(r.stderr)
	wantEqual(t, "exit", r.code, 1)
	wantEqual(t, "code", all[event.ModelFailed](s)[0].Code, "too_long")
}

// How well a model keeps to the protocol is its own affair, so that is only logged.
func TestRealModelWithTextProtocol(t *testing.T) {
	s := llamaStack(t, textOnly, "1.2").up()
	s.write("notes.txt", "The password is fish.")
	// On a CPU this may take minutes, so it has no deadline of its own.
	said, err := s.command("run", "--mode", "plan", "--max-steps", "3", "Read the file notes.txt.").CombinedOutput()
	t.Logf("a task: %v\n%s", err, said)
	for _, f := range all[event.ModelFailed](s) {
		wantText(t, "malformed length empty", f.Code)
	}
}

// Shown the form a few times, even a very small model repeats it.
func TestRealModelCallsAToolInText(t *testing.T) {
	s := llamaStack(t, textOnly, "1").up()
	var messages []object
	for _, city := range []string{"Rome", "Oslo", "Lima"} {
		messages = append(messages, object{"role": "user", "content": "What is the weather in " + city + "?"},
			object{"role": "assistant", "tool_calls": []object{{"id": city, "function": object{"name": "weather", "arguments": `{"city":"` + city + `"}`}}}},
			object{"role": "tool", "tool_call_id": city, "content": "rain"}, object{"role": "assistant", "content": "Rain."})
	}
	messages = append(messages, object{"role": "user", "content": "What is the weather in Paris?"})
	_, body := s.complete(object{"messages": messages, "tools": weather, "stream": true, "max_tokens": 60})
	t.Log(body)
	wantText(t, body, `"name":"weather"`, "Paris", `"finish_reason":"tool_calls"`)
}
