// Package session is the agent as a pure state machine, with no I/O, clock or
// goroutine. Apply folds in an event, Next says what should happen now, and
// the commands turn a person's wish into events. Recovery is the same code:
// fold the log, and ask what is next.
package session

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/muyu-harness/muyu/shared/event"
)

// State is one session, as of the event Seq.
type State struct {
	ID  string
	Seq int64
	// Start is nil until the session exists. Its Mode is the current one.
	Start *event.SessionStarted
	// RulesSeq is the last event with which this session added "always allow" rules.
	RulesSeq int64

	history history
	queue   []*message
	seen    map[string]bool // every message that was ever queued
	turn    *turn
	direct  []*call // a person's calls that have no result
	turns   int
	steps   int // calls so far

	run     string                // the run of the stack in which work was last asked for
	paused  bool                  // nothing starts
	held    bool                  // no further turn starts
	last    event.TurnOutcome     // of the last turn
	resumed *event.SessionResumed // its terms go to the next turn
	again   bool                  // the next turn takes up the last one, with no new message
}

type message struct {
	event.MessageQueued
	due bool // it steers, and the turn has come to a point where it can enter
}

type turn struct {
	id          string
	client      string
	limit       int // of replies
	requests    int
	replies     int
	calls       []*call // of the last reply, until all have results
	answered    bool    // the last reply had no calls
	failure     *event.ModelFailed
	interrupted bool
}

type call struct {
	event.ModelCall
	step     int
	request  *event.ToolRequested // nil for a model's call
	approval *event.ApprovalRequested
	answer   *event.ApprovalAnswered
	claim    *event.ToolStarted
	result   *event.ToolFinished
	stopped  bool
}

// New returns the state of a session with no events.
func New(id string) *State { return &State{ID: id, seen: map[string]bool{}} }

// Apply folds in the session's next event. One that does not fit the state changes nothing.
func (s *State) Apply(seq int64, payload any) {
	s.Seq = seq
	if p, ok := payload.(*event.SessionStarted); ok && s.Start == nil {
		s.Start = p
		s.history.begin(p)
	}
	if s.Start == nil {
		return
	}
	switch p := payload.(type) {
	case *event.SessionConfigured:
		s.Start.Mode, s.Start.Model = cmp.Or(p.Mode, s.Start.Mode), *cmp.Or(p.Model, &s.Start.Model)
	case *event.SessionPaused:
		s.paused = true
	case *event.SessionResumed:
		s.resume(p)
	case *event.NoticePosted:
		s.history.aside(p.Body.Text)
	case *event.TurnStarted:
		s.startTurn(p)
	}
	s.applyToQueue(payload)
	s.applyToCall(payload)
	if s.turn != nil {
		s.applyToTurn(payload)
	}
}

func (s *State) resume(p *event.SessionResumed) {
	s.run, s.paused, s.held = p.Run, false, false
	if s.turn == nil {
		s.resumed, s.again = p, s.last == event.TurnFailed && !p.Queue || s.last == event.TurnStopped && len(s.queue) == 0
	} else if p.Client != "" {
		s.turn.client = p.Client
		if p.Steps > 0 {
			s.turn.limit = s.turn.replies + p.Steps
		}
	}
}

func (s *State) applyToQueue(payload any) {
	switch p := payload.(type) {
	case *event.MessageQueued:
		s.queue, s.seen[p.Message] = append(s.queue, &message{MessageQueued: *p}), true
		s.run, s.held, s.paused = p.Run, false, s.paused && s.turn != nil
	case *event.MessageEdited:
		if m := s.queued(p.Message); m != nil {
			m.Body = p.Body
		}
	case *event.MessageSteered:
		if m := s.queued(p.Message); m != nil {
			m.Steer = true
		}
	case *event.MessageDeleted:
		s.dequeue(p.Message)
	case *event.QueueReordered:
		for _, id := range slices.Backward(p.Order) {
			if m := s.dequeue(id); m != nil {
				s.queue = slices.Insert(s.queue, 0, m)
			}
		}
	}
}

func (s *State) queued(id string) *message {
	if i := slices.IndexFunc(s.queue, func(m *message) bool { return m.Message == id }); i >= 0 {
		return s.queue[i]
	}
	return nil
}

func (s *State) dequeue(id string) *message {
	m := s.queued(id)
	s.queue = slices.DeleteFunc(s.queue, func(other *message) bool { return other == m })
	return m
}

func (s *State) startTurn(p *event.TurnStarted) {
	s.turn = &turn{id: p.Turn, client: p.Client}
	s.turns++
	if s.resumed != nil {
		s.turn.limit = s.resumed.Steps
	}
	s.resumed, s.again = nil, false
	s.betweenReplies()
	if m := s.dequeue(p.Message); m != nil {
		s.history.user(m.Body.Text)
		s.turn.limit = max(s.turn.limit, m.Steps)
	}
}

// betweenReplies lets in what has waited. No request is under way and no call
// lacks its result, so the history stays valid and only grows at its end.
func (s *State) betweenReplies() {
	s.history.flush()
	for _, m := range s.queue {
		m.due = m.Steer
	}
}

func (s *State) applyToTurn(payload any) {
	t := s.turn
	switch p := payload.(type) {
	case *event.MessageDelivered:
		if m := s.dequeue(p.Message); m != nil {
			s.history.user(m.Body.Text)
			t.answered = false
		}
	case *event.ModelReplied:
		t.requests, t.replies, t.failure = t.requests+1, t.replies+1, nil
		s.history.assistant(p.Body)
		for _, c := range p.Body.Calls {
			s.steps++
			t.calls = append(t.calls, &call{ModelCall: c, step: s.steps})
		}
		if t.answered = len(t.calls) == 0; t.answered {
			s.betweenReplies()
		}
	case *event.ModelFailed:
		t.requests, t.failure = t.requests+1, p
		if p.RetryMS > 0 {
			s.history.aside(p.Body.Note)
			s.betweenReplies()
		}
	case *event.ToolFinished:
		if len(t.calls) > 0 && !slices.ContainsFunc(t.calls, func(c *call) bool { return c.result == nil }) {
			for _, c := range t.calls {
				s.history.result(c.ID, c.result.Body.Output)
			}
			t.calls = nil
			s.betweenReplies()
		}
	case *event.TurnInterrupted:
		t.interrupted, s.paused, s.held = true, false, !p.Release
	case *event.TurnFinished:
		s.turn, s.last, s.held = nil, p.Outcome, s.held || p.Outcome == event.TurnFailed
	}
}

func (s *State) applyToCall(payload any) {
	switch p := payload.(type) {
	case *event.ToolRequested:
		s.steps++
		s.direct = append(s.direct, &call{
			ModelCall: event.ModelCall{Call: p.Call, Tool: p.Tool, Arguments: string(p.Body.Args)}, step: s.steps, request: p,
		})
	case *event.ToolStopped:
		s.call(p.Call).stopped = true
	case *event.ApprovalRequested:
		s.call(p.Call).approval = p
	case *event.ApprovalAnswered:
		if s.call(p.Call).answer = p; p.Always {
			s.RulesSeq = s.Seq
		}
	case *event.ToolStarted:
		s.call(p.Call).claim = p
	case *event.ToolFinished:
		c := s.call(p.Call)
		if c.result = p; c.request != nil {
			s.direct = slices.DeleteFunc(s.direct, func(other *call) bool { return other == c })
			s.history.aside(wording("direct_call", c.Tool, c.Arguments, p.Body.Output))
		}
	}
}

// call finds an open call. For any other id it returns one that belongs to nothing.
func (s *State) call(id string) *call {
	open := s.direct
	if s.turn != nil {
		open = slices.Concat(s.turn.calls, open)
	}
	if i := slices.IndexFunc(open, func(c *call) bool { return c.Call == id }); i >= 0 {
		return open[i]
	}
	return &call{}
}

func (c *call) args() json.RawMessage { return json.RawMessage(c.Arguments) }
