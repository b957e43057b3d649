package session

import (
	"cmp"
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Configure changes the mode or the model.
func (s *State) Configure(req api.ConfigureRequest) []event.Event {
	var p event.SessionConfigured
	if req.Mode != s.Start.Mode {
		p.Mode = req.Mode
	}
	now := s.Start.Model
	if model := (event.Model{Name: cmp.Or(req.Model.Name, now.Name), Protocol: cmp.Or(req.Model.Protocol, now.Protocol)}); model != now {
		p.Model = &model
	}
	if p == (event.SessionConfigured{}) {
		return nil
	}
	return []event.Event{s.follow("configured", p)}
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
		events = append(events, s.follow("paused", event.SessionPaused{}))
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

// Resume lets the session go on.
func (s *State) Resume(terms api.Attachment, run string) ([]event.Event, error) {
	if s.turn == nil && len(s.queue) == 0 && s.last != event.TurnFailed && s.last != event.TurnStopped {
		return nil, api.Errorf(api.Conflict, "session %s has nothing to go on with; send it a message", s.ID)
	}
	return []event.Event{s.follow("resumed", event.SessionResumed{Run: run, Client: terms.Client, Steps: terms.Steps})}, nil
}

// Request is a person's own call. With the same req.Call it gives the same event.
func (s *State) Request(req api.RunRequest, run string) event.Event {
	p := event.ToolRequested{Call: s.ID + ".c." + req.Call, Tool: req.Tool, Run: run, Client: req.Client}
	if p.Body.Args = req.Args; len(req.Args) == 0 {
		p.Body.Args = json.RawMessage("{}")
	}
	return event.New(p.Call, s.ID, p)
}
