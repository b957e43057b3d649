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

// TestRealModelServer runs only if TEST_GGUF names a chat model for llama.cpp.
func TestRealModelServer(t *testing.T) {
	gguf := os.Getenv("TEST_GGUF")
	if gguf == "" {
		t.Skip("opt in with TEST_GGUF")
	}
	s := newStack(t).configure("[adapter]\nmax_tokens = 400\n")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	addr := free.Addr().String()
	s.must(free.Close())
	_, port, _ := net.SplitHostPort(addr)
	s.launch(exec.Command(need(t, "llama-server"), "--model", gguf, "--host", "127.0.0.1", "--port", port,
		"--ctx-size", "4096", "--parallel", "1", "--temp", "0", "--repeat-penalty", "1.2", "--jinja"))
	eventually(t, "the model is loaded", func() bool {
		response, err := http.Get("http://" + addr + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	s.env = append(s.env, "MUYU_BASE_URL=http://"+addr+"/v1", "MUYU_API_KEY=", "MUYU_MODEL=")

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
