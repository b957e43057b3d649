package session

import (
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// ApprovePlan leaves plan mode, and queues the message that sets the model to work.
func (s *State) ApprovePlan(req api.PlanRequest, message, run string) ([]event.Event, error) {
	if s.plan == "" {
		return nil, api.Errorf(api.Conflict, "session %s has no plan that waits for approval", s.ID)
	}
	return []event.Event{
		event.New(s.plan+".approved", s.ID, event.PlanApproved{Turn: s.plan}),
		s.follow("configured", event.SessionConfigured{Mode: req.Mode}),
		s.queuedEvent(api.SendRequest{Message: message, Text: wording("plan_approved"), Attachment: req.Attachment}, run),
	}, nil
}
