package session

import (
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// question is the reason of an approval that asks for words.
const question = "question"

func (s *State) approvalFor(c *call, reason string, rules []string) event.Event {
	p := event.ApprovalRequested{Call: c.Call, Tool: c.Tool, Reason: reason}
	p.Body.Args, p.Body.Cwd, p.Body.Rules = c.args(), s.Start.Body.Cwd, rules
	if c.hook != nil {
		p.Body.Note = c.hook.Body.Text
	}
	return event.New(c.Call+".asked", s.ID, p)
}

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
	case !c.awaitsApproval():
		return nil, api.Errorf(api.Conflict, "too late: call %s has been answered or cancelled already", req.Call)
	case req.Allow && req.Note == "" && c.approval.Reason == question:
		return nil, api.Errorf(api.Invalid, "this is a question; give the answer as the note, or with `muyu approvals answer`")
	case req.Always && len(c.approval.Body.Rules) == 0:
		return nil, api.Errorf(api.Invalid, "no rule can describe this call; allow it once instead")
	}
	p := event.ApprovalAnswered{Call: c.Call, Project: s.Start.Project, Allow: req.Allow, Always: req.Always}
	if p.Body.Note = req.Note; req.Always {
		p.Body.Rules = c.approval.Body.Rules
	}
	return append([]event.Event{event.New(c.Call+".answered", s.ID, p)}, s.Unpause(run)...), nil
}
