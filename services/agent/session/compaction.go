package session

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Overflow is the adapter's code for a request that does not fit the context.
const Overflow = "too_long"

const (
	fullAt        = 0.8 // of a context whose size is known
	bytesPerToken = 3   // errs toward too many tokens, for code and for Chinese
	keptOutputs   = 3   // the latest results reach the summariser whole
	prunedSize    = 400
	maxTail       = 24 << 10
)

// compaction is where a turn stands with that. The history changes only once
// a summary is stored, so a compaction that fails loses nothing.
type compaction struct {
	only       bool // the turn exists just for it
	compacting bool
	cuts       int  // how often the request for the summary has been made smaller
	fresh      bool // no reply has come since the last one, so another would not help
}

// Compact asks for a compaction now, in the running turn or in one of its own.
func (s *State) Compact(terms api.Attachment, run string) ([]event.Event, error) {
	started := s.follow("compaction", event.CompactionStarted{Reason: "user", Run: run})
	switch t := s.turn; {
	case !s.history.hasPast():
		return nil, api.Errorf(api.Conflict, "session %s has nothing to compact yet", s.ID)
	case s.paused:
		return nil, api.Errorf(api.Conflict, "session %s is paused, so it cannot be compacted; continue it or send it a message first", s.ID)
	case s.isSubagent() || t != nil && t.interrupted:
		return nil, api.Errorf(api.Conflict, "session %s cannot be compacted now; let it go on first", s.ID)
	case t == nil:
		p := event.TurnStarted{Turn: s.nextTurnID(), Client: terms.Client, Compact: true}
		return []event.Event{event.New(p.Turn, s.ID, p), started}, nil
	case t.compacting:
		return nil, nil
	}
	return []event.Event{started}, nil
}

func (s *State) mayCompact() bool { return !s.turn.compacting && !s.turn.fresh && s.history.hasPast() }

func (s *State) beginCompaction(p *event.CompactionStarted) {
	t := s.turn
	if t.compacting, t.cuts, t.failure, s.run = true, 0, nil, p.Run; p.Reason == "overflow" {
		t.cuts = 1
	}
	s.history.thread++
}

// summaryFailed tries a smaller request, but only so often that a model which
// refuses everything gets three in all.
func (s *State) summaryFailed(p *event.ModelFailed) {
	if t := s.turn; p.Code == Overflow && t.cuts < 2 {
		t.cuts, t.failure = t.cuts+1, nil
		s.history.thread++
	}
}

// compact replaces the history with the summary, the todos, the current
// request word for word, and the last reply with its results if they are small.
// Between turns it keeps neither, unless that reply is a plan, which the user may yet approve.
func (s *State) compact(summary string) {
	h, t := &s.history, s.turn
	t.compacting, t.fresh = false, true
	old, requests, tail := h.messages, h.requests, h.lastReply
	if size := totalSize(old[tail:]); tail == 0 || size > maxTail || size > totalSize(old)/4 {
		tail = len(old)
	}
	plan := 0
	if t.only && s.last.Outcome == event.TurnDone {
		if requests, tail = nil, len(old); h.planning && h.lastReply > 0 {
			plan, tail = h.lastReply, h.lastReply
		}
	}
	h.messages, h.requests, h.lastReply, h.tokens, h.planning = slices.Clone(old[:1]), nil, 0, 0, false
	h.thread++
	h.user(wording("aside", wording("summary", summary, todoList(s.todos))))
	h.noteMode(s.Start.Mode == event.Plan && !s.isSubagent())
	h.flush()
	for i, m := range old {
		switch {
		case slices.Contains(requests, i):
			h.requests = append(h.requests, len(h.messages))
		case i < tail:
			continue
		case i == plan:
			h.lastReply = len(h.messages)
		}
		h.messages = append(h.messages, m)
	}
}

func todoList(todos []event.Todo) string {
	if len(todos) == 0 {
		return ""
	}
	list := wording("todos")
	for _, item := range todos {
		list += fmt.Sprintf("\n- [%s] %s", item.Status, item.Text)
	}
	return list
}

func totalSize(messages []json.RawMessage) (size int) {
	for _, m := range messages {
		size += len(m)
	}
	return size
}

// hasPast reports whether there is anything besides the system prompt and the current request.
func (h *history) hasPast() bool { return len(h.messages) > 1+len(h.requests) }

// nearlyFull goes by the last reply's count, and estimates what has been added since.
func (h *history) nearlyFull() bool {
	return h.context > 0 && h.tokens > 0 && float64(h.tokens+h.added/bytesPerToken) > fullAt*float64(h.context)
}

// summaryRequest is the history as plain text, so that any model can read it and
// none can call a tool. Old output is pruned first. Each cut then takes more
// out of the longest entries, and at last out of the middle.
func (h *history) summaryRequest(cuts int) []json.RawMessage {
	var entries []string
	size, outputs := 0, 0
	for _, raw := range slices.Backward(h.messages[1:]) {
		role, text := plainText(raw)
		if size += len(text); role == "tool" {
			if outputs++; outputs > keptOutputs {
				text = clip(text, prunedSize)
			}
		}
		entries = append(entries, "<"+role+">\n"+text+"\n</"+role+">")
	}
	slices.Reverse(entries)
	room := []int{size + 64*len(entries), size / 2, size / 8}[cuts]
	if h.context > 0 {
		room = min(room, h.context*bytesPerToken/2)
	}
	room = max(room, 4*prunedSize)
	transcript := strings.Join(entries, "\n")
	for most := room / 2; len(transcript) > room && most >= prunedSize; most /= 2 {
		clipped := make([]string, len(entries))
		for i, entry := range entries {
			clipped[i] = clip(entry, most)
		}
		transcript = strings.Join(clipped, "\n")
	}
	return []json.RawMessage{
		event.JSON(chatMessage{Role: "system", Content: wording("summariser")}),
		event.JSON(chatMessage{Role: "user", Content: wording("summarise", clip(transcript, room))}),
	}
}

// plainText leaves out reasoning and images.
func plainText(raw json.RawMessage) (role, text string) {
	var m chatMessage
	_ = json.Unmarshal(raw, &m) // the history wrote it
	text, _ = m.Content.(string)
	if parts, ok := m.Content.([]any); ok {
		text, _ = parts[0].(map[string]any)["text"].(string)
	}
	for _, c := range m.ToolCalls {
		text += "\ncall " + c.Function.Name + " " + clip(c.Function.Arguments, 2*prunedSize)
	}
	return m.Role, strings.TrimSpace(text)
}

// clip keeps the two ends of a text.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size/2]+wording("pruned", len(text)-size)+text[len(text)-size/2:], "")
}
