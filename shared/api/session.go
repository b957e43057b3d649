package api

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/muyu-harness/muyu/shared/event"
)

// The operations on a session as a whole.
var (
	StartSession = declare[StartRequest, SessionRef](Spec{
		Name: "session.start", Scope: Owner, Owner: "agent", Route: "POST /api/sessions",
		Doc: "Start a session in a folder. Giving `session` makes it safe to repeat.",
	})
	ConfigureSession = declare[ConfigureRequest, Done](Spec{
		Name: "session.configure", Scope: Owner, Owner: "agent", Route: "PATCH /api/sessions/:session",
		Doc: "Change the session's mode, model or budget, or before its first message its preset.",
	})
	StopSession = declare[StopRequest, Done](Spec{
		Name: "session.stop", Scope: Owner, Owner: "agent", Route: "POST /api/sessions/:session/stop",
		Doc: "Interrupt the turn and any direct calls, and hold the queue. With `client`, stop only that client's work.",
	})
	ResumeSession = declare[ResumeRequest, Done](Spec{
		Name: "session.resume", Scope: Owner, Owner: "agent", Route: "POST /api/sessions/:session/resume",
		Doc: "Go on with a paused or failed turn, or with a held queue, or else with an interrupted turn.",
	})
	CompactSession = declare[CompactRequest, Done](Spec{
		Name: "session.compact", Scope: Owner, Owner: "agent", Route: "POST /api/sessions/:session/compact",
		Doc: "Have the model summarise the history, and go on from the summary.",
	})
	SettleSessions = declare[None, None](Spec{
		Name: "session.settle", Scope: Owner, Owner: "agent",
		Doc: "Wait a little for the work to end whose command line has gone, or that is being stopped.",
	})
	ApprovePlan = declare[PlanRequest, Sent](Spec{
		Name: "plan.approve", Scope: Owner, Owner: "agent", Route: "POST /api/sessions/:session/plan",
		Doc: "Approve the proposed plan, and carry it out in `mode`. To change the plan, send a message instead.",
	})
)

// Done is the reply to a change: the seq of its first event, or the session's last if it needed none.
type Done struct {
	Seq int64 `json:"seq"`
}

// SessionRef names a session.
type SessionRef struct {
	Session string `json:"session"`
}

// StartRequest starts a session. Mode defaults to the user's setting.
type StartRequest struct {
	Session string      `json:"session,omitempty"`
	Cwd     string      `json:"cwd"`
	Runner  string      `json:"runner,omitempty"` // a named one, whose host has the folder
	Preset  string      `json:"preset,omitempty"`
	Mode    event.Mode  `json:"mode,omitempty"`
	Model   event.Model `json:"model,omitzero"`
}

// Validate checks the folder and the mode.
func (r StartRequest) Validate() error {
	if r.Cwd == "" {
		return errors.New(`"cwd" must name the folder to work in`)
	}
	return checkChoices(r.Mode, r.Model)
}

func checkChoices(mode event.Mode, model event.Model) error {
	if p := model.Protocol; p != "" && p != "native" && p != "text" {
		return fmt.Errorf("the tool protocol %q is unknown; use native or text", p)
	}
	if mode == "" {
		return nil
	}
	return mode.Check()
}

// ConfigureRequest changes what it gives, and leaves the rest.
type ConfigureRequest struct {
	Session string        `json:"session"`
	Mode    event.Mode    `json:"mode,omitempty"`
	Model   event.Model   `json:"model,omitzero"`
	Preset  string        `json:"preset,omitempty"`
	Budget  *event.Budget `json:"budget,omitempty"`
}

// Validate checks the mode, the protocol and the budget.
func (r ConfigureRequest) Validate() error {
	return errors.Join(checkChoices(r.Mode, r.Model), cmp.Or(r.Budget, &event.Budget{}).Check())
}

// CompactRequest asks for a compaction.
type CompactRequest struct {
	Session string `json:"session"`
	Attachment
}

// PlanRequest approves a plan. Mode defaults to the user's setting, or to auto if that is plan.
type PlanRequest struct {
	Session string     `json:"session"`
	Mode    event.Mode `json:"mode,omitempty"`
	Attachment
}

// Validate checks that the mode can carry a plan out.
func (r PlanRequest) Validate() error {
	if r.Mode == event.Plan {
		return errors.New("plan mode cannot carry a plan out; use ask, auto or full")
	}
	return errors.Join(checkChoices(r.Mode, event.Model{}), r.Attachment.Validate())
}

// StopRequest stops a session's work.
type StopRequest struct {
	Session string `json:"session"`
	Client  string `json:"client,omitempty"`
}

// Attachment gives a turn its terms: a budget of its own, and a command line
// that lends it its environment and must stay connected.
type Attachment struct {
	Client string `json:"client,omitempty"`
	event.Budget
}

// Validate checks the client's name and the budget.
func (a Attachment) Validate() error { return errors.Join(a.Check(), checkNames("client", a.Client)) }

// checkNames takes pairs of a field's name and its optional value.
func checkNames(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" && !event.ValidName(pairs[i+1]) {
			return errors.New(`"` + pairs[i] + `" must be ` + event.NameRule)
		}
	}
	return nil
}

// ResumeRequest lets a session go on.
type ResumeRequest struct {
	Session string `json:"session"`
	Attachment
}
