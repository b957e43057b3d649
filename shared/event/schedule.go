package event

import (
	"strings"
	"time"
)

// Names of the events about schedules. They belong to no session.
var (
	TypeScheduleSet      = define[ScheduleSet]("schedule.set", 1, "A schedule is added or replaced. Its times count from now.")
	TypeSchedulePaused   = define[SchedulePaused]("schedule.paused", 1, "A schedule is paused, or with `paused` false counts its times from now.")
	TypeScheduleRewound  = define[ScheduleRewound]("schedule.rewound", 1, "The clock was set back from `from`, so the schedule counts its times from `to`.")
	TypeScheduleRemoved  = define[ScheduleRemoved]("schedule.removed", 1, "A schedule is gone. Its sessions stay.")
	TypeScheduleFired    = define[ScheduleFired]("schedule.fired", 1, "A schedule's run begins, stored together with its message or call. One that was asked for has no `due`.")
	TypeScheduleFinished = define[ScheduleFinished]("schedule.finished", 1, "A schedule's run is over.")
)

// These begin the ids of the sessions and messages that schedules and rules make.
const (
	SchedulePrefix = "schedule-"
	RulePrefix     = "rule-"
)

// Automated reports whether a schedule or a rule started the session.
func Automated(session string) bool {
	return strings.HasPrefix(session, SchedulePrefix) || strings.HasPrefix(session, RulePrefix)
}

// Task is what a schedule or a rule asks of a model, and on what terms.
type Task struct {
	Prompt string `json:"prompt,omitempty"`
	Cwd    string `json:"cwd"`
	Preset string `json:"preset,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`
	Model  string `json:"model,omitempty"`
	Budget Budget `json:"budget,omitzero"` // of each run
}

// Schedule runs a prompt or a command at set times.
type Schedule struct {
	Cron    string `json:"cron"`
	Zone    string `json:"zone,omitempty"` // empty for the machine's
	Command string `json:"command,omitempty"`
	Task
}

// Firing is where a run takes place: a message or a call in a session. A run that could not begin has none.
type Firing struct {
	Session string `json:"session,omitempty"`
	Message string `json:"message,omitempty"`
	Call    string `json:"call,omitempty"`
}

// RunEnd is how a run of a schedule or a rule ended.
type RunEnd struct {
	Name    string      `json:"name"`
	Session string      `json:"session,omitempty"`
	Outcome TurnOutcome `json:"outcome"`
	Code    string      `json:"code,omitempty"` // of the turn or call, or why the turn was paused
	Exit    *int        `json:"exit,omitempty"`
	Body    struct {
		Error string `json:"error,omitempty"` // why it could not begin
	} `json:"-"`
}

// ScheduleSet defines a schedule.
type ScheduleSet struct {
	Name string   `json:"name"`
	Body Schedule `json:"-"`
}

// SchedulePaused holds a schedule, or lets it go on.
type SchedulePaused struct {
	Name   string `json:"name"`
	Paused bool   `json:"paused"`
}

// ScheduleRewound keeps a schedule from waiting until the clock gets to From again.
type ScheduleRewound struct {
	Name string    `json:"name"`
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// ScheduleRemoved ends a schedule.
type ScheduleRemoved struct {
	Name string `json:"name"`
}

// ScheduleFired stands for all of a schedule's times from Due up to Through.
type ScheduleFired struct {
	Name    string    `json:"name"`
	Due     time.Time `json:"due,omitzero"`
	Through time.Time `json:"through,omitzero"`
	Skipped int       `json:"skipped,omitempty"` // the times after Due, which get no run of their own; counted up to 10,000
	Firing
}

// ScheduleFinished closes a schedule's run.
type ScheduleFinished RunEnd
