package session

import (
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// ApprovePlan leaves plan mode, and queues the message that sets the model to work.
func (s *State) ApprovePlan(req api.PlanRequest, message, run string) ([]event.Event, error) {
	if s.plan == "" {
		return nil, api.Errorf(api.Conflict, "session %s has no plan that waits for approval", s.ID)
	}
	return []event.Event{
		s.follow("approved", event.PlanApproved{Turn: s.plan}),
		s.follow("configured", event.SessionConfigured{Mode: req.Mode}),
		s.queuedEvent(api.SendRequest{Message: message, Text: wording("plan_approved"), Attachment: req.Attachment}, run),
	}, nil
}

// pendingPlan is the plan that a conversation ends with, if the model has had no message since.
func pendingPlan(events []event.Event) *event.PlanProposed {
	for _, e := range slices.Backward(events) {
		if enters(e) && messageOf(e) != "" {
			break
		} else if e.Type == event.TypePlanProposed {
			payload, _ := e.Payload() // what does not decode is refused later
			plan, _ := payload.(*event.PlanProposed)
			return plan
		}
	}
	return nil
}
