package api

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// The operations on schedules.
var (
	ListSchedules = declare[None, ScheduleList](Spec{
		Name: "schedule.list", Scope: Read, Owner: "agent", Route: "GET /api/schedules",
		Doc: "List the schedules by name, each with its next three times and its last ten runs.",
	})
	SetSchedule = declare[ScheduleRequest, Schedule](Spec{
		Name: "schedule.set", Scope: Owner, Owner: "agent", Route: "PUT /api/schedules/:name",
		Doc: "Add a schedule, or with `replace` change one.",
	})
	PauseSchedule = declare[PauseRequest, Done](Spec{
		Name: "schedule.pause", Scope: Owner, Owner: "agent", Route: "PUT /api/schedules/:name/paused",
		Doc: "Pause a schedule, or with `paused` false resume it. What fell in the pause is not made up for.",
	})
	RunSchedule = declare[NameRef, Done](Spec{
		Name: "schedule.run", Scope: Owner, Owner: "agent", Route: "POST /api/schedules/:name/run",
		Doc: "Begin a run now, unless one is open. The next `schedule.finished` of that name has its outcome.",
	})
	RemoveSchedule = declare[NameRef, Done](Spec{
		Name: "schedule.remove", Scope: Owner, Owner: "agent", Route: "DELETE /api/schedules/:name",
		Doc: "Remove a schedule. A run that is open goes on in its session.",
	})
)

const (
	maxPrompt = 64 << 10
	// maxCommandSeconds is the shell tool's longest timeout.
	maxCommandSeconds = 7 * 24 * 60 * 60
)

// NameRef names a schedule or a rule.
type NameRef struct {
	Name string `json:"name"`
}

// PauseRequest pauses or resumes a schedule or a rule.
type PauseRequest struct {
	Name   string `json:"name"`
	Paused bool   `json:"paused"`
}

// ScheduleRequest defines a schedule.
type ScheduleRequest struct {
	Name    string `json:"name"`
	Replace bool   `json:"replace,omitempty"`
	event.Schedule
}

// Validate checks all but the times, which the agent does.
func (r ScheduleRequest) Validate() error {
	switch {
	case (strings.TrimSpace(r.Prompt) == "") == (strings.TrimSpace(r.Command) == ""):
		return errors.New("give either a prompt or a command")
	case len(r.Command) > maxPrompt:
		return fmt.Errorf("the command is over %d KiB; save it as a script and run that", maxPrompt>>10)
	case r.Command != "" && (r.Prompt != "" || choosesSetup(r.Task) || r.Budget.Steps != 0 || r.Budget.USD != 0):
		return errors.New("a command uses no model, so it takes no prompt, preset, mode, model, max_steps or max_usd")
	case r.Command != "" && r.Budget.Seconds > maxCommandSeconds:
		return fmt.Errorf("a command's max_seconds is at most %d", maxCommandSeconds)
	}
	return checkTask(r.Name, r.Task)
}

func choosesSetup(t event.Task) bool { return t.Preset != "" || t.Mode != "" || t.Model != "" }

func checkTask(name string, t event.Task) error {
	switch {
	case !event.ValidName(name):
		return errors.New(`"name" must be ` + event.NameRule)
	case len(t.Prompt) > maxPrompt:
		return fmt.Errorf("the prompt is over %d KiB; save it in a file and name the file instead", maxPrompt>>10)
	}
	return cmp.Or(StartRequest{Cwd: t.Cwd, Mode: t.Mode}.Validate(), t.Budget.Check())
}

// ScheduleList has Firing false in a stack that was started on demand.
type ScheduleList struct {
	Firing    bool       `json:"firing"`
	Schedules []Schedule `json:"schedules"`
}

// Schedule is a schedule as it stands. A first Next that is past is a run to be made up for.
type Schedule struct {
	Name string `json:"name"`
	event.Schedule
	Paused bool        `json:"paused,omitempty"`
	Next   []time.Time `json:"next,omitempty"`
	Runs   []Run       `json:"runs,omitempty"` // the newest first
	// Ahead is what the clock showed before it was set back. It is given until the next run.
	Ahead time.Time `json:"ahead,omitzero"`
}

// Run is one firing of a schedule or a rule. It is open until it has an Outcome.
type Run struct {
	event.Firing
	Seq     int64             `json:"seq"` // of the event that began it
	Started time.Time         `json:"started"`
	Skipped int               `json:"skipped,omitempty"` // further times of its schedule that had passed, and that it stands for
	Status  Status            `json:"status,omitempty"`  // of its session, while it is open
	Ended   time.Time         `json:"ended,omitzero"`
	Outcome event.TurnOutcome `json:"outcome,omitempty"`
	Code    string            `json:"code,omitempty"`
	Exit    *int              `json:"exit,omitempty"`
	Error   string            `json:"error,omitempty"`
}
