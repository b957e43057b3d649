//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/muyu-harness/muyu/shared/event"
)

type object = map[string]any

// Of so many replies, one breaks off after its calls, which must then never run.
const cutEvery = 29

// model stands in for a provider. It carries out the plan in the last message
// that has one, and refuses a history that a real provider would refuse.
type model struct {
	*record
	replies atomic.Int64
}

type message struct {
	Role       string
	Content    string
	ToolCalls  []struct{ ID string } `json:"tool_calls"`
	ToolCallID string                `json:"tool_call_id"`
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil { // the adapter was killed
		return
	}
	var request struct{ Messages []message }
	if err := errors.Join(json.Unmarshal(body, &request), checkHistory(request.Messages)); err != nil {
		m.broke(oneResult, "the model refused a request: %v", err)
		http.Error(w, string(event.JSON(object{"error": object{"message": err.Error()}})), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	n := m.replies.Add(1)
	send(w, object{"delta": object{"role": "assistant", "content": fmt.Sprint("Reply ", n, ", 木鱼.")}})
	for i, c := range nextCalls(request.Messages, n) {
		function := object{"name": c.tool, "arguments": string(event.JSON(c.args))}
		send(w, object{"delta": object{"tool_calls": []object{{"index": i, "id": fmt.Sprintf("call_%d_%d", n, i), "function": function}}}})
	}
	if n%cutEvery == 0 {
		m.count("replies that broke off")
		return
	}
	send(w, object{"delta": object{}, "finish_reason": "stop"})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func send(w http.ResponseWriter, choice object) {
	fmt.Fprintf(w, "data: %s\n\n", event.JSON(object{"choices": []object{choice}, "usage": object{"prompt_tokens": 100, "completion_tokens": 10}}))
	_ = http.NewResponseController(w).Flush() // the adapter may have been killed
}

// checkHistory wants each call followed by exactly one result.
func checkHistory(messages []message) error {
	var open []string
	for i, m := range messages {
		switch at := slices.Index(open, m.ToolCallID); {
		case m.Role == "tool" && at < 0:
			return fmt.Errorf("message %d is a result with no call", i)
		case m.Role == "tool":
			open = slices.Delete(open, at, at+1)
		case len(open) > 0:
			return fmt.Errorf("message %d comes before the results of %v", i, open)
		}
		for _, c := range m.ToolCalls {
			open = append(open, c.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the calls %v have no results", open)
	}
	return nil
}
