// Package session is the agent as a pure state machine, with no I/O, clock or
// goroutine. Apply folds in an event, Next says what should happen now, and
// the commands turn a person's wish into events. Recovery is the same code:
// fold the log, and ask what is next.
package session

import (
	"cmp"
	"fmt"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// State is one session, as of the event Seq.
type State struct {
	ID  string
	Seq int64
	// Start is nil unless the session exists. Its mode, model and budget are the current ones.
	Start *event.SessionStarted
	// RulesSeq is the last event with which this session added "always allow" rules.
	RulesSeq int64

	now     time.Time // of the event Seq
	history history
	queue   []*message
	seen    map[string]bool // every message that was ever queued
	turn    *turn
	direct  []*call // a person's calls that have no result
	turns   int
	steps   int // calls so far
	todos   []event.Todo
	plan    string // the turn whose plan waits for approval

	run     string                // the run of the stack in which work was last asked for
	paused  bool                  // nothing starts
	held    bool                  // no further turn starts
	last    event.TurnFinished    // of the last turn that was more than a compaction
	resumed *event.SessionResumed // its terms go to the next turn
	again   bool                  // the next turn takes up the last one, with no new message
}

// New returns the state of a session with no events.
func New(id string) *State { return &State{ID: id, seen: map[string]bool{}} }

// Apply folds in the session's next event. One that does not fit the state changes nothing.
func (s *State) Apply(e event.Event, payload any) {
	s.Seq, s.now = e.Seq, e.Time
	s.apply(payload)
}

func (s *State) apply(payload any) {
	if p, ok := payload.(*event.SessionStarted); ok && s.Start == nil {
		s.Start, s.history = p, newHistory(p, s.history.thread+1)
	}
	if s.Start == nil {
		return
	}
	switch p := payload.(type) {
	case *event.SessionDeleted: // what ids derive from is kept, since a folder's manual session comes back
		*s = State{ID: s.ID, Seq: s.Seq, seen: s.seen, turns: s.turns, history: history{thread: s.history.thread}}
		return
	case *event.PresetChanged:
		s.Start = (*event.SessionStarted)(p)
		s.history.setUp(s.Start)
	case *event.HistoryInherited:
		s.inherit(p)
	case *event.SessionConfigured:
		s.Start.Mode, s.Start.Model, s.Start.Budget = cmp.Or(p.Mode, s.Start.Mode), *cmp.Or(p.Model, &s.Start.Model), *cmp.Or(p.Budget, &s.Start.Budget)
	case *event.SessionPaused:
		s.pause(p)
	case *event.SessionResumed:
		s.resume(p)
	case *event.NoticePosted:
		s.history.aside(p.Body.Text)
	case *event.TodoUpdated:
		s.todos = p.Body.Items
	case *event.PlanProposed:
		s.plan = p.Turn
	case *event.TurnStarted:
		s.startTurn(p)
	}
	s.applyToQueue(payload)
	s.applyToCall(payload)
	if s.turn != nil {
		s.applyToTurn(payload)
	}
}

// Next returns what should happen now. It is safe to ask twice: an action's id
// follows from the event that caused it.
func (s *State) Next(facts Facts) Actions {
	var a Actions
	if s.Start == nil {
		return a
	}
	for _, c := range s.direct {
		if !s.settle(&a, c, c.stopped || c.request.Run != facts.Run) {
			s.dispatch(&a, c, c.request.Client, false)
		}
		a.attend(c.request.Client)
	}
	for _, m := range s.queue {
		a.attend(m.Client)
	}

	t := s.turn
	waiting := !s.paused && (t != nil && !t.interrupted || t == nil && s.startable())
	switch leftOver := waiting && s.run != facts.Run; {
	case leftOver && t != nil && s.attendant() != "":
		a.add(s.interrupt("client_left", false))
	case leftOver:
		a.add(s.pausedFor("restart"))
	case t != nil:
		s.advance(&a, t, facts)
	case waiting:
		a.add(s.nextTurn())
	}
	return a
}

// follow makes an event whose cause is the state as it stands.
func (s *State) follow(what string, payload any) event.Event {
	return event.New(fmt.Sprintf("%s.%d.%s", s.ID, s.Seq, what), s.ID, payload)
}
