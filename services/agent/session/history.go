package session

import (
	"cmp"
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/event"
)

// history is the conversation as the model sees it. Each message is encoded
// once and never changed, so every request extends the one before, byte for byte.
type history struct {
	thread   int // changes whenever the next request will not extend the last
	tools    json.RawMessage
	messages []json.RawMessage
	asides   []string // what Muyu has to tell the model at the next chance
	manual   bool     // no model will read it
	planning bool     // the model was last told that it is in plan mode

	requests  []int  // the messages of the current request
	lastReply int    // a message, or 0
	answer    string // that reply's text
	tokens    int    // up to the end of that reply, as the provider counted
	added     int    // bytes of text since
	context   int    // the model's, or 0
}

type chatMessage struct {
	Role string `json:"role"`
	// Content is never null, and an assistant's reasoning never missing or
	// empty: DeepSeek refuses every later request otherwise.
	Content    any               `json:"content"`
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

func newHistory(start *event.SessionStarted, thread int) history {
	h := history{thread: thread, manual: start.Manual, messages: make([]json.RawMessage, 1)}
	h.setUp(start)
	return h
}

// setUp sets the tools and the system prompt.
func (h *history) setUp(start *event.SessionStarted) {
	var tools []chatTool
	for _, spec := range start.Body.Tools {
		t := chatTool{Type: "function"}
		t.Function.Name, t.Function.Description, t.Function.Parameters = spec.Name, spec.Description, spec.Schema
		tools = append(tools, t)
	}
	if h.tools = nil; tools != nil {
		h.tools = event.JSON(tools)
	}
	h.messages[0] = event.JSON(chatMessage{Role: "system", Content: start.Body.System})
}

func (h *history) add(m chatMessage) {
	text, _ := m.Content.(string)
	h.messages, h.added = append(h.messages, event.JSON(m)), h.added+len(text)
}

func (h *history) user(text string) { h.add(chatMessage{Role: "user", Content: text}) }

// request adds a person's message, which a compaction keeps while its turn lasts.
func (h *history) request(text string, images []string) {
	if h.requests = append(h.requests, len(h.messages)); len(images) == 0 {
		h.user(text)
		return
	}
	parts := []map[string]any{{"type": "text", "text": text}}
	for _, url := range images {
		parts = append(parts, map[string]any{"type": "image_url", "image_url": map[string]string{"url": url}})
	}
	h.add(chatMessage{Role: "user", Content: parts})
}

func (h *history) assistant(p *event.ModelReplied) {
	reply := p.Body
	m := chatMessage{Role: "assistant", Content: reply.Text, Reasoning: cmp.Or(reply.Reasoning, " "), Details: reply.Details}
	for _, c := range reply.Calls {
		t := chatTool{ID: c.ID, Type: "function", Extra: c.Extra}
		t.Function.Name, t.Function.Arguments = c.Tool, c.Arguments
		m.ToolCalls = append(m.ToolCalls, t)
	}
	h.add(m)
	h.lastReply, h.answer, h.tokens, h.added, h.context = len(h.messages)-1, reply.Text, p.Usage.Prompt+p.Usage.Completion, 0, p.Context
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

// noteMode tells the model when plan mode begins and ends. The system prompt cannot, since it never changes.
func (h *history) noteMode(planning bool) {
	if planning && !h.planning {
		h.aside(wording("plan_on"))
	} else if !planning && h.planning {
		h.aside(wording("plan_off"))
	}
	h.planning = planning
}
