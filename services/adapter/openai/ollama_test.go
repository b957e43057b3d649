package openai

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// The counts of the first three are what Ollama 0.24 gave.
func TestAPromptThatOllamaCutIsAnOverflow(t *testing.T) {
	long := strings.Repeat("cat dog ", 4000)
	user := func(text string) string { return `{"role":"user","content":"` + text + `"}` }
	for name, c := range map[string]struct {
		message, model, fingerprint string
		counted, context            int
		want                        provider.Outcome
	}{
		"tokens were cut":           {user(long), "smol", "fp_ollama", 4096, 0, provider.TooLong},
		"a message was dropped":     {user(long), "Smol:latest", "fp_ollama", 17, 0, provider.TooLong},
		"it was short":              {user("hi"), "smol", "fp_ollama", 9, 4096, provider.OK},
		"it was long, and all read": {user(long[:14_000]), "smol", "fp_ollama", 3500, 4096, provider.OK},
		"it had an image":           {`{"role":"user","content":[{"type":"image_url","image_url":{"url":"` + long + `"}}]}`, "smol", "fp_ollama", 300, 4096, provider.OK},
		"it had reasoning":          {`{"role":"assistant","content":"a","reasoning_content":"` + long + `"}`, "smol", "fp_ollama", 17, 4096, provider.OK},
		"the model runs elsewhere":  {user(long), "big:cloud", "fp_ollama", 8000, 0, provider.OK},
		"it is another server":      {user(long), "smol", "b7000", 8000, 0, provider.OK},
	} {
		t.Run(name, func(t *testing.T) {
			mux := http.NewServeMux()
			mux.HandleFunc("GET /llm/api/ps", func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, `{"models":[{"name":"smol:1b","context_length":512},{"name":"Smol:latest","context_length":4096}]}`)
			})
			mux.HandleFunc("POST /llm/v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				_, _ = fmt.Fprintf(w, "%sdata: {\"system_fingerprint\":%q,\"usage\":{\"prompt_tokens\":%d}}\n\n", line(object{"content": "Hi"}, "stop"), c.fingerprint, c.counted)
			})
			server := httptest.NewServer(mux)
			defer server.Close()
			client, _ := New(Settings{BaseURL: server.URL + "/llm/v1", IdleTimeout: time.Minute})
			req := provider.Request{Model: c.model}
			req.Messages.AddEncoded([]byte(c.message))
			if r := client.Reply(t.Context(), req, nowhere); r.Outcome != c.want || r.Context != c.context || (r.Reply.Text == "Hi") != (c.want == provider.OK) {
				t.Errorf("got %+v", r)
			}
		})
	}
}
