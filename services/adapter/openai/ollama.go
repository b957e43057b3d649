package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// Ollama cuts a prompt that overflows its context, which is often 4,096 tokens, and answers as if it had read
// it all. It drops the oldest messages, and then tokens. Its /v1 can neither raise the context nor forbid the cut.
const (
	ollamaFingerprint = "fp_ollama"
	// Prose, code and Chinese all lie between these.
	fewestBytesPerToken, mostBytesPerToken = 2, 8
)

// heedOllama gives a reply the context that it had, or takes it for an overflow if its prompt was cut.
func (c *Client) heedOllama(ctx context.Context, req provider.Request, r provider.Result) provider.Result {
	if r.Context = c.ollamaContext(ctx, req); r.Context == 0 || r.Usage.Prompt == 0 {
		return r
	}
	size := 0
	if messages := req.Messages.JSON(); !bytes.Contains(messages, []byte(`"type":"image_url"`)) { // an image's bytes are not tokens
		for _, piece := range withoutReasoning([][]byte{messages}) {
			size += len(piece)
		}
	}
	if r.Usage.Prompt < r.Context && (size < fewestBytesPerToken*r.Context || size < mostBytesPerToken*r.Usage.Prompt) {
		return r
	}
	return provider.Result{Outcome: provider.TooLong, Usage: r.Usage,
		Detail: fmt.Sprintf("Ollama cut the prompt to fit %d tokens; give it more, as with OLLAMA_CONTEXT_LENGTH=64000", r.Context)}
}

// ollamaContext is that of a model which has just answered, or 0 if the server does not say.
func (c *Client) ollamaContext(ctx context.Context, req provider.Request) int {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	response, err := c.http.Do(c.newRequest(ctx, http.MethodGet, "../api/ps", req.Key))
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	var loaded struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&loaded) // a proxy may serve only /v1
	for _, m := range loaded.Models {
		if strings.EqualFold(m.Name, req.Model) || strings.EqualFold(m.Name, req.Model+":latest") {
			return max(0, m.Context)
		}
	}
	return 0
}
