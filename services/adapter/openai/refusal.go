package openai

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// refusal classifies an error response. The status is 0 for an error inside a stream.
func refusal(status int, body []byte) provider.Result {
	var object struct {
		Error struct {
			Message string
			Code    any
		}
	}
	var plain struct{ Error string }
	_ = json.Unmarshal(body, &object) // whichever form fits; else the text itself
	_ = json.Unmarshal(body, &plain)
	if code, numeric := object.Error.Code.(float64); numeric && status == 0 && code != http.StatusBadRequest {
		status = int(code)
	}
	r := provider.Result{Detail: excerpt(cmp.Or(object.Error.Message, plain.Error, strings.TrimSpace(string(body)), http.StatusText(status)))}
	switch {
	// Servers give an overflow any status, or none, so only its words tell.
	case containsAny(string(body), "maximum context length", "context_length_exceeded", "exceed_context_size", "exceeds the available context size",
		"context size has been exceeded", "exceeds the context window", "prompt is too long", "greater than the context length",
		"longer than the context length", "exceeds the context length"),
		status == http.StatusRequestEntityTooLarge:
		r.Outcome = provider.TooLong
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		r.Outcome = provider.Auth
	case status == http.StatusPaymentRequired || object.Error.Code == "insufficient_quota":
		r.Outcome = provider.NoBalance
	case status == http.StatusTooManyRequests:
		r.Outcome = provider.RateLimited
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		r.Outcome = provider.NotAnAPI
	case status == 0 || status == http.StatusRequestTimeout || status >= 500:
		r.Outcome = provider.Fault
	default:
		r.Outcome = provider.Refused
	}
	return r
}

func containsAny(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// excerpt keeps a server's words to one line of a readable length.
func excerpt(text string) string {
	const most = 600
	if len(text) > most {
		text = text[:most] + "…"
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " ")
}
