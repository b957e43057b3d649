package firing

import (
	"cmp"

	"github.com/muyu-harness/muyu/shared/event"
)

// Types lists the events that Progress needs. It needs none of their bodies.
const Types = "session.*,message.*,turn.*,job.*,tool.finished"

// Progress follows a run through its session's events.
type Progress struct {
	event.Firing
	End event.RunEnd

	turn   string
	paused string // why
	job    string // what its command left running
}

// Apply takes in the session's next event, and reports whether the run is over.
func (r *Progress) Apply(payload any) bool {
	switch p := payload.(type) {
	case *event.SessionDeleted:
		r.End.Outcome, r.End.Code, r.job = event.TurnStopped, "deleted", ""
	case *event.SessionPaused:
		r.paused = p.Reason
	case *event.SessionResumed:
		r.paused = ""
	case *event.MessageDeleted:
		if p.Message == r.Message {
			r.End.Outcome, r.End.Code = event.TurnStopped, r.paused
		}
	case *event.MessageDelivered:
		r.enter(p.Message, p.Turn)
	case *event.TurnStarted:
		r.enter(p.Message, p.Turn)
	case *event.TurnFinished:
		if p.Turn == r.turn {
			r.End.Outcome, r.End.Code = p.Outcome, cmp.Or(r.paused, p.Code)
		}
	case *event.JobStarted:
		if p.Call == r.Call {
			r.job = p.Job
		}
	case *event.JobFinished:
		if p.Job == r.job {
			r.job = ""
		}
	case *event.ToolFinished:
		if p.Call == r.Call {
			r.End.Outcome, r.End.Code, r.End.Exit = outcome(p.Outcome), p.Code, p.Exit
		}
	}
	return r.End.Outcome != "" && r.job == ""
}

func (r *Progress) enter(message, turn string) {
	if message != "" && message == r.Message {
		r.turn, r.paused = turn, ""
	}
}

func outcome(call event.Outcome) event.TurnOutcome {
	switch call {
	case event.OK:
		return event.TurnDone
	case event.Cancelled, event.Unknown:
		return event.TurnStopped
	}
	return event.TurnFailed
}
