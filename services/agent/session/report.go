package session

import (
	"slices"
	"strconv"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// These turn what came of an action into events. Each gives none if the session has moved on.

// Answered records the adapter's answer to the Ask with the given id.
func (s *State) Answered(id string, answer api.Answer) []event.Event {
	if s.turn == nil || s.turn.interrupted || s.turn.requestID() != id {
		return nil
	}
	if answer.Failed != nil {
		p := *answer.Failed
		p.Turn, p.Body.Error, p.Body.Note = s.turn.id, answer.Error, answer.Note
		return []event.Event{event.New(id, s.ID, p)}
	}
	p := *answer.Replied
	p.Turn, p.Body = s.turn.id, answer.Reply
	p.Body.Calls = slices.Clone(p.Body.Calls)
	for i := range p.Body.Calls {
		p.Body.Calls[i].Call = id + "." + strconv.Itoa(i+1)
	}
	return []event.Event{event.New(id, s.ID, p)}
}

// Lost records that the incarnation which claimed a call is gone.
func (s *State) Lost(call string) []event.Event {
	c := s.call(call)
	if c.claim == nil || c.result != nil {
		return nil
	}
	return []event.Event{s.result(c, event.Unknown, "", wording("unknown"))}
}

// Unclaimed records that no worker took a call.
func (s *State) Unclaimed(call string, waited time.Duration) []event.Event {
	c := s.call(call)
	if c.Call == "" || c.claim != nil || c.result != nil {
		return nil
	}
	return []event.Event{s.result(c, event.Failed, "no_worker", wording("no_worker", c.Tool, waited))}
}
