package session

import (
	"cmp"
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/event"
)

// history is the conversation as the model sees it. Each message is encoded
// once and never changed, so every request extends the one before, byte for byte.
type history struct {
	tools    json.RawMessage
	messages []json.RawMessage
	asides   []string // what Muyu has to tell the model at the next chance
	manual   bool     // no model will read it
}

type chatMessage struct {
	Role string `json:"role"`
	// Content is never null, and an assistant's reasoning never missing or
	// empty: DeepSeek refuses every later request otherwise.
	Content    string            `json:"content"`
	Reasoning  string            `json:"reasoning_content,omitempty"`
	Details    []json.RawMessage `json:"reasoning_details,omitempty"`
	ToolCalls  []chatTool        `json:"tool_calls,omitempty"`
	ToolCallID string            `json:"tool_call_id,omitempty"`
}

// chatTool is a tool's definition or a call of it.
type chatTool struct {
	ID       string `json:"id,omitempty"`
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters,omitempty"`
		Arguments   string          `json:"arguments,omitempty"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

func (h *history) add(m chatMessage) { h.messages = append(h.messages, event.JSON(m)) }

func (h *history) begin(start *event.SessionStarted) {
	h.manual = start.Manual
	var tools []chatTool
	for _, spec := range start.Body.Tools {
		t := chatTool{Type: "function"}
		t.Function.Name, t.Function.Description, t.Function.Parameters = spec.Name, spec.Description, spec.Schema
		tools = append(tools, t)
	}
	if tools != nil {
		h.tools = event.JSON(tools)
	}
	h.add(chatMessage{Role: "system", Content: start.Body.System})
}

func (h *history) user(text string) { h.add(chatMessage{Role: "user", Content: text}) }

func (h *history) assistant(reply event.Reply) {
	m := chatMessage{Role: "assistant", Content: reply.Text, Reasoning: cmp.Or(reply.Reasoning, " "), Details: reply.Details}
	for _, c := range reply.Calls {
		t := chatTool{ID: c.ID, Type: "function", Extra: c.Extra}
		t.Function.Name, t.Function.Arguments = c.Tool, c.Arguments
		m.ToolCalls = append(m.ToolCalls, t)
	}
	h.add(m)
}

func (h *history) result(id, output string) {
	h.add(chatMessage{Role: "tool", ToolCallID: id, Content: cmp.Or(output, wording("no_output"))})
}

func (h *history) aside(text string) {
	if text != "" && !h.manual {
		h.asides = append(h.asides, text)
	}
}

func (h *history) flush() {
	for _, text := range h.asides {
		h.user(wording("aside", text))
	}
	h.asides = nil
}
