package session

import (
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func (c *call) awaitsApproval() bool { return c.approval != nil && c.answer == nil && c.result == nil }

func (s *State) awaitsApproval() bool {
	return s.turn != nil && !s.turn.interrupted && slices.ContainsFunc(s.turn.calls, (*call).awaitsApproval)
}

// Answer decides an approval, and lets a paused turn go on.
func (s *State) Answer(req api.AnswerRequest, run string) ([]event.Event, error) {
	c := s.call(req.Call)
	switch {
	case !strings.HasPrefix(req.Call, s.ID+"."):
		return nil, api.Errorf(api.NotFound, "session %s has no call %q", s.ID, req.Call)
	case !s.awaitsApproval() || !c.awaitsApproval():
		return nil, api.Errorf(api.Conflict, "too late: call %s has been answered or cancelled already", req.Call)
	case req.Always && len(c.approval.Body.Rules) == 0:
		return nil, api.Errorf(api.Invalid, "no rule can describe this call; allow it once instead")
	}
	p := event.ApprovalAnswered{Call: c.Call, Project: s.Start.Project, Allow: req.Allow, Always: req.Always}
	if p.Body.Note = req.Note; req.Always {
		p.Body.Rules = c.approval.Body.Rules
	}
	events := []event.Event{event.New(c.Call+".answered", s.ID, p)}
	if s.paused {
		events = append(events, s.follow("resumed", event.SessionResumed{Run: run}))
	}
	return events, nil
}
