package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/event"
)

const modelKey = "sk-stand-in-0123456789"

type object = map[string]any

// model stands in for a provider, and is as strict as DeepSeek: a request that
// DeepSeek would refuse gets a 400, and fails the test.
type model struct {
	*httptest.Server
	t testing.TB

	mu       sync.Mutex
	respond  func(request) reply
	received []request
	own      http.HandlerFunc // if set, it takes every request, unchecked
}

type request struct {
	raw      []byte
	Messages []message
	Tools    []struct{ Function struct{ Name string } }
}

type message struct {
	Role       string
	Content    *string
	Reasoning  string                `json:"reasoning_content"`
	ToolCalls  []struct{ ID string } `json:"tool_calls"`
	ToolCallID string                `json:"tool_call_id"`
}

// texts lists the contents of the messages that have a role.
func (r request) texts(role string) (texts []string) {
	for _, m := range r.Messages {
		if m.Role == role {
			texts = append(texts, *m.Content)
		}
	}
	return texts
}

func (r request) last() string { return *r.Messages[len(r.Messages)-1].Content }

type reply struct {
	reasoning, text string
	calls           []call
	gate            <-chan struct{}  // if set, the text is sent and the rest waits for it
	raw             http.HandlerFunc // if set, it answers instead
}

// call's args are JSON text, or a value to encode.
type call struct {
	tool string
	args any
}

func says(text string) reply { return reply{text: text} }

func calls(tool string, args any) reply { return reply{calls: []call{{tool, args}}} }

// runs makes one shell call for each command.
func runs(commands ...string) (r reply) {
	for _, command := range commands {
		r.calls = append(r.calls, call{"shell", object{"command": command}})
	}
	return r
}

func newModel(t testing.TB) *model {
	m := &model{t: t}
	m.play()
	m.Server = httptest.NewServer(m)
	t.Cleanup(func() {
		m.CloseClientConnections()
		m.Close()
	})
	return m
}

func (m *model) serveAll(own http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.own = own
}

// play answers each request with the next reply, and then with "done".
func (m *model) play(replies ...reply) {
	m.answer(func(request) reply {
		if len(replies) == 0 {
			return says("done")
		}
		next := replies[0]
		replies = replies[1:]
		return next
	})
}

// answer has respond decide each reply, one request at a time.
func (m *model) answer(respond func(request) reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.respond = respond
}

func (m *model) requests() []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.received)
}

func (m *model) lastRequest() request {
	m.t.Helper()
	requests := m.requests()
	if len(requests) == 0 {
		m.t.Fatal("the model got no request")
	}
	return requests[len(requests)-1]
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	own := m.own
	m.mu.Unlock()
	if own != nil {
		own(w, r)
		return
	}
	if r.Header.Get("Authorization") != "Bearer "+modelKey {
		refuse(http.StatusUnauthorized, "Your api key "+r.Header.Get("Authorization")+" is invalid")(w, r)
		return
	}
	var req request
	err := req.read(r)
	if errors.Is(err, io.ErrUnexpectedEOF) || r.Context().Err() != nil { // the adapter was killed
		return
	}
	if err = errors.Join(err, req.check()); err != nil {
		m.t.Errorf("invalid request: %v\n%.3000s", err, req.raw)
		refuse(http.StatusBadRequest, err.Error())(w, r)
		return
	}
	m.mu.Lock()
	m.received = append(m.received, req)
	n, next := len(m.received), m.respond(req)
	m.mu.Unlock()
	if next.raw != nil {
		next.raw(w, r)
		return
	}
	sendDelta(w, object{"role": "assistant", "reasoning_content": next.reasoning}, nil)
	sendDelta(w, object{"content": next.text}, nil)
	if next.gate != nil {
		select {
		case <-next.gate:
		case <-r.Context().Done():
			return
		}
	}
	for i, c := range next.calls {
		sendDelta(w, callDelta(i, fmt.Sprintf("call_%d_%d", n, i), c.tool, string(asJSON(c.args))), nil)
	}
	sendDelta(w, object{}, "stop")
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (r *request) read(from *http.Request) (err error) {
	if r.raw, err = io.ReadAll(from.Body); err != nil {
		return err
	}
	if !utf8.Valid(r.raw) {
		return errors.New("not UTF-8")
	}
	return json.Unmarshal(r.raw, r)
}

func (r *request) check() error {
	var open []string
	for i, m := range r.Messages {
		switch {
		case m.Content == nil:
			return fmt.Errorf("message %d has no content", i)
		case m.Role == "tool" && !slices.Contains(open, m.ToolCallID):
			return fmt.Errorf("message %d is a result with no call", i)
		case m.Role != "tool" && len(open) > 0:
			return fmt.Errorf("message %d comes before the results of %v", i, open)
		case m.Role == "assistant" && m.Reasoning == "":
			return fmt.Errorf("message %d has no reasoning_content", i)
		}
		open = slices.DeleteFunc(open, func(id string) bool { return id == m.ToolCallID })
		for _, c := range m.ToolCalls {
			open = append(open, c.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the calls %v have no results", open)
	}
	return nil
}

func callDelta(index int, id, tool, arguments string) object {
	return object{"tool_calls": []object{{"index": index, "id": id, "type": "function", "function": object{"name": tool, "arguments": arguments}}}}
}

func sendDelta(w http.ResponseWriter, delta object, finish any) {
	chunk := object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}
	if finish != nil {
		chunk["usage"] = object{"prompt_tokens": 100, "prompt_cache_hit_tokens": 64, "completion_tokens": 10}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\n", event.JSON(chunk))
	_ = http.NewResponseController(w).Flush()
}

func refuse(status int, message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write(event.JSON(object{"error": object{"message": message}}))
	}
}
