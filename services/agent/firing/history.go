// Package firing is what schedules and rules share: the runs that they have
// made, and how a run's end is read from its session. It is pure.
package firing

import (
	"fmt"
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const kept = 10

// History is the past of one schedule or rule.
type History struct {
	Name string `json:"name"`
	// Seq is its last event. The ids of what it does next derive from that, so a retry cannot double it.
	Seq  int64     `json:"seq"`
	Runs []api.Run `json:"runs,omitempty"` // the newest first; replaced, never changed
}

// Open returns the run that has not ended, if there is one.
func (h History) Open() (api.Run, bool) {
	if len(h.Runs) == 0 || h.Runs[0].Outcome != "" {
		return api.Run{}, false
	}
	return h.Runs[0], true
}

// Follow makes an event whose cause is the history as it stands.
func (h History) Follow(what string, payload any) event.Event {
	return event.New(fmt.Sprintf("automation:%d.%s", h.Seq, what), "", payload)
}

// Begin takes in the event that began a run.
func (h *History) Begin(e event.Event, run api.Run) {
	run.Seq, run.Started = e.Seq, e.Time
	h.Seq, h.Runs = e.Seq, slices.Concat([]api.Run{run}, h.Runs[:min(len(h.Runs), kept-1)])
}

// End takes in the event that ended it.
func (h *History) End(e event.Event, end event.RunEnd) {
	h.Seq = e.Seq
	if run, open := h.Open(); open {
		run.Ended, run.Outcome, run.Code, run.Exit, run.Error = e.Time, end.Outcome, end.Code, end.Exit, end.Body.Error
		h.Runs = slices.Concat([]api.Run{run}, h.Runs[1:])
	}
}

// Amend changes the schedule or rule that has the name, if one does.
func Amend[S any](book map[string]S, name string, change func(*S)) {
	if s, known := book[name]; known {
		change(&s)
		book[name] = s
	}
}
