// Package activity folds just enough of a session's events to tell whether it
// is busy, and with what. The agent's index and the session list both use it.
package activity

import (
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Activity is what a session has under way.
type Activity struct {
	Queued    int      `json:"queued,omitempty"`
	Turn      bool     `json:"turn,omitempty"`
	Resumed   bool     `json:"resumed,omitempty"` // a turn is due, perhaps with no message
	Paused    bool     `json:"paused,omitempty"`
	Held      bool     `json:"held,omitempty"`
	Plan      bool     `json:"plan,omitempty"` // one waits for approval
	Failed    bool     `json:"failed,omitempty"`
	Direct    []string `json:"direct,omitempty"`    // calls
	Approvals []string `json:"approvals,omitempty"` // calls
}

// Types lists the events that Apply needs.
func Types() []string {
	return []string{
		event.TypeSessionDeleted, event.TypePlanProposed, event.TypeSessionPaused, event.TypeSessionResumed,
		event.TypeMessageQueued, event.TypeMessageDeleted, event.TypeMessageDelivered,
		event.TypeTurnStarted, event.TypeTurnInterrupted, event.TypeTurnFinished,
		event.TypeToolRequested, event.TypeToolFinished, event.TypeApprovalRequested, event.TypeApprovalAnswered,
	}
}

// Apply takes in one payload.
func (a *Activity) Apply(payload any) {
	switch p := payload.(type) {
	case *event.SessionDeleted:
		*a = Activity{}
	case *event.PlanProposed:
		a.Plan = a.Queued == 0
	case *event.SessionPaused:
		a.Paused = true
	case *event.SessionResumed:
		a.Paused, a.Held, a.Resumed = false, false, !a.Turn
	case *event.MessageQueued:
		a.Queued++
		a.Paused, a.Held, a.Plan = a.Paused && a.Turn, false, false
	case *event.MessageDeleted, *event.MessageDelivered:
		a.Queued--
	case *event.TurnStarted:
		if a.Turn, a.Resumed, a.Failed = true, false, false; p.Message != "" {
			a.Queued--
		}
	case *event.TurnInterrupted:
		a.Paused, a.Held = false, !p.Release
	case *event.TurnFinished:
		a.Turn, a.Failed = false, p.Outcome == event.TurnFailed
		a.Held = a.Held || a.Failed
	case *event.ToolRequested:
		a.Direct = append(a.Direct, p.Call)
	case *event.ToolFinished:
		a.Direct, a.Approvals = without(a.Direct, p.Call), without(a.Approvals, p.Call)
	case *event.ApprovalRequested:
		a.Approvals = append(a.Approvals, p.Call)
	case *event.ApprovalAnswered:
		a.Approvals = without(a.Approvals, p.Call)
	}
}

func without(calls []string, call string) []string {
	return slices.DeleteFunc(calls, func(c string) bool { return c == call })
}

// Working reports whether the agent has something to do for the session without being asked.
func (a *Activity) Working() bool {
	return len(a.Direct) > 0 || !a.Paused && (a.Turn || a.Resumed || a.Queued > 0 && !a.Held)
}

// Status sums the activity up for a person.
func (a *Activity) Status() api.Status {
	switch {
	case len(a.Approvals) > 0:
		return api.NeedsYou
	case a.Working():
		return api.Running
	case a.Plan:
		return api.NeedsYou
	case a.Failed:
		return api.Failed
	case a.Turn || a.Queued > 0:
		return api.Paused
	}
	return api.Idle
}

// Bare lists those of Types whose bodies are large, and that no list or index shows.
func Bare() []string {
	return []string{event.TypeToolRequested, event.TypeToolFinished, event.TypePlanProposed}
}
