// Package chat is the server's side of OpenAI's Chat Completions: it reads requests and writes responses.
package chat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

// Request is a client's request. Members that it lacks are dropped.
type Request struct {
	Size int `json:"-"` // in bytes

	Model         string
	Messages      []provider.Message
	Tools         []json.RawMessage
	Stream        bool
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	N                   int
	MaxTokens           int    `json:"max_tokens"`
	MaxCompletionTokens int    `json:"max_completion_tokens"`
	Effort              string `json:"reasoning_effort"`
	Thinking            struct{ Type string }
	ToolChoice          ToolChoice `json:"tool_choice"`
	ParallelCalls       *bool      `json:"parallel_tool_calls"`

	Temperature      *float64
	TopP             *float64 `json:"top_p"`
	PresencePenalty  *float64 `json:"presence_penalty"`
	FrequencyPenalty *float64 `json:"frequency_penalty"`
	Seed             *int64
	Stop             *json.RawMessage
	ResponseFormat   *json.RawMessage `json:"response_format"`
}

// ToolChoice is a request's tool_choice.
type ToolChoice struct {
	Mode     string // "auto", "none" or "required"; empty if it is not given
	Function string // the one that is required, if one is named
	raw      json.RawMessage
}

// UnmarshalJSON takes a mode or a function.
func (t *ToolChoice) UnmarshalJSON(data []byte) error {
	var named struct{ Function struct{ Name string } }
	if json.Unmarshal(data, &t.Mode) != nil && json.Unmarshal(data, &named) == nil && named.Function.Name != "" {
		t.Mode, t.Function = "required", named.Function.Name
	}
	if t.Mode != "auto" && t.Mode != "none" && t.Mode != "required" && string(data) != "null" {
		return errors.New(`tool_choice must be "auto", "none", "required" or a named function`)
	}
	t.raw = bytes.Clone(data)
	return nil
}

// Parse checks a request's body.
func Parse(body []byte) (*Request, *Error) {
	if e := admit(body); e != nil {
		return nil, e
	}
	req := &Request{Size: len(body)}
	rest, err := json.Parse(bytes.TrimPrefix(body, []byte("\uFEFF")), req, json.DontCopyRawMessage)
	switch wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](err); {
	case isWrong:
		field := strings.ToLower(wrong.Field)
		return nil, Invalid(field, "%s has a value of the wrong type", cmp.Or(field, "the request"))
	case err != nil:
		return nil, Invalid("", "the request cannot be read: %v", err)
	case len(rest) > 0:
		return nil, Invalid("", "the request cannot be read: text follows the object")
	case len(req.Messages) == 0:
		return nil, Invalid("messages", "messages must hold at least one message")
	case req.N > 1:
		return nil, Invalid("n", "n must be 1: Muyu gives one choice for each request")
	case req.MaxTokens < 0 || req.MaxCompletionTokens < 0:
		return nil, Invalid("max_tokens", "max_tokens cannot be negative")
	case req.ToolChoice.Mode == "required" && len(req.Tools) == 0:
		return nil, Invalid("tool_choice", "tool_choice requires a call, but there are no tools")
	}
	req.MaxTokens = cmp.Or(req.MaxCompletionTokens, req.MaxTokens)
	if req.Thinking.Type == "disabled" {
		req.Effort = "none"
	}
	for i := range req.Messages {
		if err := mend(&req.Messages[i], len(req.Tools) > 0); err != nil {
			return nil, Invalid(fmt.Sprintf("messages[%d]", i), "messages[%d]: %v", i, err)
		}
	}
	return req, nil
}

// mend makes of what OpenAI accepts a message that DeepSeek and local servers accept too.
func mend(m *provider.Message, tools bool) error {
	if m.Content == nil {
		m.Content = new(json.RawMessage(`""`))
	}
	if m.Reasoning != nil && string(*m.Reasoning) == `""` {
		m.Reasoning = nil
	}
	switch m.Role {
	case "developer":
		m.Role = "system"
	case "assistant":
		if tools && m.Reasoning == nil {
			m.Reasoning = new(json.RawMessage(`" "`))
		}
	case "system", "user", "tool":
	default:
		return fmt.Errorf("the role %.40q is none of system, developer, user, assistant and tool", m.Role)
	}
	if first := (*m.Content)[0]; first != '"' && first != '[' {
		return errors.New("content must be a string or an array of parts")
	}
	if m.Reasoning != nil && (*m.Reasoning)[0] != '"' {
		return errors.New("reasoning_content must be a string")
	}
	return nil
}

// Options are the members that go on to the provider as they are. Those about tools go only to one that gets the tools.
func (r *Request) Options(tools bool) map[string]json.RawMessage {
	options := map[string]json.RawMessage{}
	given := map[string]any{
		"temperature": r.Temperature, "top_p": r.TopP, "presence_penalty": r.PresencePenalty, "frequency_penalty": r.FrequencyPenalty,
		"seed": r.Seed, "stop": r.Stop, "response_format": r.ResponseFormat,
	}
	if tools {
		given["tool_choice"], given["parallel_tool_calls"] = r.ToolChoice.raw, r.ParallelCalls
	}
	for name, value := range given {
		if encoded := provider.Encode(nil, value); string(encoded) != "null" {
			options[name] = encoded
		}
	}
	return options
}

// Check says how a reply's calls break tool_choice or parallel_tool_calls, in words for the model.
func (r *Request) Check(calls []event.ModelCall) string {
	switch choice := r.ToolChoice; {
	case choice.Function != "" && (len(calls) == 0 || slices.ContainsFunc(calls, func(c event.ModelCall) bool { return c.Tool != choice.Function })):
		return "this reply must call " + choice.Function + ", and no other tool"
	case choice.Mode == "required" && len(calls) == 0:
		return "this reply must call a tool"
	case r.ParallelCalls != nil && !*r.ParallelCalls && len(calls) > 1:
		return "a reply may have only one block"
	}
	return ""
}
