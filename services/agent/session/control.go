package session

import (
	"cmp"
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Create starts the session, unless it exists.
func (s *State) Create(start event.SessionStarted) ([]event.Event, error) {
	switch {
	case s.Start == nil:
		return []event.Event{s.follow("started", start)}, nil
	case s.Start.Project != start.Project:
		return nil, api.Errorf(api.Conflict, "session %s exists already, in another folder", s.ID)
	}
	return nil, nil
}

// ChangePreset sets the session up anew.
func (s *State) ChangePreset(start event.SessionStarted) ([]event.Event, error) {
	if len(s.seen) > 0 || len(s.history.messages) > 1 || s.Start.Manual {
		return nil, api.Errorf(api.Conflict, "session %s has begun, and keeps its preset; start a new one", s.ID)
	}
	return []event.Event{s.follow("preset", event.PresetChanged(start))}, nil
}

func (s *State) notDirectly() error {
	return api.Errorf(api.Conflict, "session %s is a subagent; tell its parent, %s, instead", s.ID, s.Start.Lineage.Parent)
}

// Configure changes the mode, the model or the budget.
func (s *State) Configure(req api.ConfigureRequest) ([]event.Event, error) {
	if s.isSubagent() {
		return nil, s.notDirectly()
	}
	p := event.SessionConfigured{Budget: req.Budget}
	if req.Mode != s.Start.Mode {
		p.Mode = req.Mode
	}
	now := s.Start.Model
	if model := (event.Model{Name: cmp.Or(req.Model.Name, now.Name), Protocol: cmp.Or(req.Model.Protocol, now.Protocol)}); model != now {
		p.Model = &model
	}
	if p == (event.SessionConfigured{}) {
		return nil, nil
	}
	return []event.Event{s.follow("configured", p)}, nil
}

// Stop interrupts the turn and the direct calls, and holds the queue. Given a
// client, it stops only that client's work, and drops its queued messages.
func (s *State) Stop(client, reason string) []event.Event {
	var events []event.Event
	concerns := func(owner string) bool { return client == "" || client == owner }
	switch t := s.turn; {
	case t != nil && concerns(t.client) && (!t.interrupted || client == "" && !s.held):
		events = append(events, s.interrupt(reason, false))
	case t == nil && client == "" && !s.paused && s.startable():
		events = append(events, s.pausedFor("user"))
	}
	for _, c := range s.direct {
		if concerns(c.request.Client) && !c.stopped {
			events = append(events, event.New(c.Call+".stopped", s.ID, event.ToolStopped{Call: c.Call}))
		}
	}
	for _, m := range s.queue {
		if client != "" && m.Client == client {
			deleted, _ := s.Delete(m.Message)
			events = append(events, deleted...)
		}
	}
	return events
}

func (s *State) interrupt(reason string, release bool) event.Event {
	return s.follow("interrupted", event.TurnInterrupted{Turn: s.turn.id, Reason: reason, Release: release})
}

func (s *State) pausedFor(reason string) event.Event {
	return s.follow("paused", event.SessionPaused{Reason: reason})
}

// pause lets go of the turn's client, which leaves when it sees this.
func (s *State) pause(p *event.SessionPaused) {
	if s.paused = true; s.turn != nil {
		s.turn.client, s.turn.repeated = "", p.Reason == "repeating"
	}
}

// Resume lets the session go on.
func (s *State) Resume(terms api.Attachment, run string) ([]event.Event, error) {
	switch {
	case s.isSubagent():
		return nil, s.notDirectly()
	case s.turn == nil && len(s.queue) == 0 && s.last.Outcome != event.TurnFailed && s.last.Outcome != event.TurnStopped:
		return nil, api.Errorf(api.Conflict, "session %s has nothing to go on with; send it a message", s.ID)
	}
	return []event.Event{s.follow("resumed", event.SessionResumed{Run: run, Client: terms.Client, Budget: terms.Budget})}, nil
}

// Unpause lets a paused turn go on, and leaves any other session as it is.
func (s *State) Unpause(run string) []event.Event {
	if !s.paused || s.turn == nil {
		return nil
	}
	return []event.Event{s.follow("resumed", event.SessionResumed{Run: run})}
}

func (s *State) resume(p *event.SessionResumed) {
	if s.isSubagent() && s.turn != nil { // it takes its parent's client, also if that is none
		s.turn.client = ""
	}
	if t := s.turn; t == nil {
		s.resumed, s.again = p, s.last.Outcome == event.TurnFailed && !p.Queue || s.last.Outcome == event.TurnStopped && len(s.queue) == 0
	} else if t.client, t.budget = cmp.Or(p.Client, t.client), p.Budget.Or(t.budget); s.paused {
		t.restart(s.now)
	}
	s.run, s.paused, s.held = p.Run, false, false
}

// Request is a person's own call. With the same req.Call it gives the same event.
func (s *State) Request(req api.RunRequest, run string) event.Event {
	p := event.ToolRequested{Call: s.ID + ".c." + req.Call, Tool: req.Tool, Run: run, Client: req.Client}
	if p.Body.Args = req.Args; len(req.Args) == 0 {
		p.Body.Args = json.RawMessage("{}")
	}
	return event.New(p.Call, s.ID, p)
}
