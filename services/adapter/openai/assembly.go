package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

// chunk is one event of a stream, or the whole of a response that is not one.
type chunk struct {
	Choices [1]struct {
		Delta, Message delta
		FinishReason   string `json:"finish_reason"`
	}
	Usage *struct {
		Prompt        int `json:"prompt_tokens"`
		Completion    int `json:"completion_tokens"`
		Hit           int `json:"prompt_cache_hit_tokens"`
		Cost          any // OpenRouter's is a number, in dollars
		PromptDetails struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		CompletionDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	}
	Error       *json.RawMessage
	Fingerprint any `json:"system_fingerprint"`
}

type delta struct {
	Content          string
	ReasoningContent string `json:"reasoning_content"`
	Reasoning        string
	Details          []map[string]any `json:"reasoning_details"`
	ToolCalls        []callPiece      `json:"tool_calls"`
}

// assembly puts a reply together from its chunks.
type assembly struct {
	text, reasoning     strings.Builder
	toReasoning         io.Writer
	content             thinkSplitter
	details             details
	calls               calls
	usage               event.Usage
	cost                float64
	finish, fingerprint string
	failure             *provider.Result
}

func newAssembly(out provider.Sink) *assembly {
	a := &assembly{}
	a.toReasoning = io.MultiWriter(&a.reasoning, out.Reasoning)
	a.content = thinkSplitter{text: io.MultiWriter(&a.text, out.Text), reasoning: a.toReasoning}
	return a
}

// add reports whether to go on reading.
func (a *assembly) add(data []byte) bool {
	var c chunk
	if err := json.Unmarshal(bytes.ToValidUTF8(data, []byte("\uFFFD")), &c); err != nil {
		a.failure = &provider.Result{Outcome: provider.Fault, Detail: "it sent something that is not a reply: " + excerpt(string(data))}
		return false
	}
	if u := c.Usage; u != nil {
		a.usage = event.Usage{Prompt: u.Prompt, Cached: max(u.Hit, u.PromptDetails.Cached), Completion: u.Completion, Reasoning: u.CompletionDetails.Reasoning}
		a.cost, _ = u.Cost.(float64)
	}
	a.finish = cmp.Or(c.Choices[0].FinishReason, a.finish)
	if given, ok := c.Fingerprint.(string); ok {
		a.fingerprint = given
	}
	a.take(c.Choices[0].Delta)
	a.take(c.Choices[0].Message)
	switch {
	case c.Error != nil:
		a.failure = new(refusal(0, data))
	case a.text.Len()+a.reasoning.Len()+a.calls.size+a.details.size > maxReply:
		a.overflow()
	case len(a.calls.list) > provider.MaxCalls:
		a.failure = &provider.Result{Outcome: provider.BadArguments, Detail: fmt.Sprintf("more than %d calls in one reply", provider.MaxCalls)}
	}
	return a.failure == nil
}

func (a *assembly) overflow() {
	a.failure = &provider.Result{Outcome: provider.Length, Detail: fmt.Sprintf("the reply is over %d MiB, or its stream over %d MiB", maxReply>>20, maxStream>>20)}
}

func (a *assembly) take(d delta) {
	write(a.toReasoning, cmp.Or(d.ReasoningContent, d.Reasoning))
	a.content.add(d.Content)
	for _, piece := range d.Details {
		a.details.add(piece)
	}
	for _, piece := range d.ToolCalls {
		a.calls.add(piece)
	}
}

func write(w io.Writer, s string) {
	if s != "" {
		_, _ = io.WriteString(w, s) // into memory
	}
}

// result judges the reply. broken is why the body could not be read to its end.
func (a *assembly) result(broken error) provider.Result {
	a.content.end()
	calls, badCall := a.calls.finish()
	reply := event.Reply{Text: a.text.String(), Reasoning: a.reasoning.String(), Details: a.details.finish(), Calls: calls}
	if reply.Reasoning == "" {
		reply.Reasoning, reply.Text = splitUnopened(reply.Text)
	}
	r := provider.Result{Outcome: provider.OK, Reply: reply, Usage: a.usage, CostUSD: a.cost, Fingerprint: a.fingerprint}
	switch {
	case a.failure != nil:
		r.Outcome, r.Detail = a.failure.Outcome, a.failure.Detail
	case broken != nil:
		r.Outcome, r.Detail = provider.Truncated, broken.Error()
	case a.finish == "":
		r.Outcome = provider.Truncated
	case a.finish == "length":
		r.Outcome = provider.Length
	case a.finish == "content_filter":
		r.Outcome = provider.Filtered
	case a.finish != "stop" && a.finish != "tool_calls":
		r.Outcome, r.Detail = provider.Fault, "it stopped with "+excerpt(a.finish)
	case provider.LeaksMarkup(reply.Text):
		r.Outcome = provider.MarkupLeak
	case badCall != nil:
		r.Outcome, r.Detail = provider.BadArguments, badCall.Error()
	case len(calls) == 0 && strings.TrimSpace(reply.Text) == "":
		r.Outcome = provider.Empty
	}
	return r
}
