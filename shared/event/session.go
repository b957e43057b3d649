package event

import (
	"fmt"
	"slices"
)

// Mode says how much a session may do without asking.
type Mode string

// The modes, from the most careful to the least.
const (
	Plan Mode = "plan"
	Ask  Mode = "ask"
	Auto Mode = "auto"
	Full Mode = "full"
)

// Values lists the modes.
func (Mode) Values() []string { return []string{"plan", "ask", "auto", "full"} }

// Check returns an error unless m is one of the modes.
func (m Mode) Check() error {
	if !slices.Contains(m.Values(), string(m)) {
		return fmt.Errorf("mode %q is unknown; use plan, ask, auto or full", m)
	}
	return nil
}

// Names of the events about a session as a whole.
var (
	TypeSessionStarted    = define[SessionStarted]("session.started", 1, "A session begins, with its folder, system prompt and tools.")
	TypeSessionConfigured = define[SessionConfigured]("session.configured", 1, "The session's mode, model or budget changes.")
	TypePresetChanged     = define[PresetChanged]("preset.changed", 1, "Before its first message, the session is set up anew from another preset.")
	TypeSessionDeleted    = define[SessionDeleted]("session.deleted", 1, "The session is gone, and the bodies of its earlier events are erased.")
	TypeSessionPaused     = define[SessionPaused]("session.paused", 1, "The session's work waits for a person.")
	TypeSessionResumed    = define[SessionResumed]("session.resumed", 1, "A paused, stopped or failed session goes on.")
	TypeNoticePosted      = define[NoticePosted]("notice.posted", 1, "Something happened that the model is told in its next request.")
)

// SessionStarted is the first event of a session.
type SessionStarted struct {
	Project string  `json:"project"`
	Mode    Mode    `json:"mode"`
	Model   Model   `json:"model,omitzero"`
	Runner  string  `json:"runner,omitempty"` // a named one, to which it is tied
	Preset  string  `json:"preset,omitempty"`
	Budget  Budget  `json:"budget,omitzero"`
	Lineage Lineage `json:"lineage,omitzero"` // of a subagent
	Shell   string  `json:"shell"`
	Sandbox bool    `json:"sandbox"`          // commands in this folder can be confined
	Manual  bool    `json:"manual,omitempty"` // holds a person's direct tool calls, not a conversation
	Body    struct {
		Cwd          string     `json:"cwd"`
		System       string     `json:"system,omitempty"`
		Instructions []string   `json:"instructions,omitempty"` // the files that System includes
		Tools        []ToolSpec `json:"tools,omitempty"`
	} `json:"-"`
}

// Model is a session's choice of model.
type Model struct {
	// Name is what the session asked for. Empty follows the user's default, whatever that is at each request.
	Name string `json:"name,omitempty"`
	// Protocol is "native" or "text". Empty leaves it to the model's settings.
	Protocol string `json:"protocol,omitempty"`
}

// SessionConfigured changes what it gives, and leaves the rest.
type SessionConfigured struct {
	Mode   Mode    `json:"mode,omitempty"`
	Model  *Model  `json:"model,omitempty"`
	Budget *Budget `json:"budget,omitempty"`
}

// PresetChanged takes the place of the session's SessionStarted.
type PresetChanged SessionStarted

// SessionDeleted ends a session for good.
type SessionDeleted struct{}

// SessionPaused holds all of a session's work.
type SessionPaused struct {
	// Reason is "restart", "user", "repeating", or the limit that was reached: "max_steps", "max_seconds" or "max_usd".
	Reason string `json:"reason"`
}

// SessionResumed releases a session's work to one run of the stack.
type SessionResumed struct {
	Run    string `json:"run"`
	Client string `json:"client,omitempty"`
	Budget Budget `json:"budget,omitzero"`
	Queue  bool   `json:"queue,omitempty"` // go on with the queue, even if the last turn failed
}

// NoticePosted is a message to the model from Muyu itself. It starts no turn.
type NoticePosted struct {
	Kind string `json:"kind"`
	Body Text   `json:"-"`
}

// Text is a body that is only text.
type Text struct {
	Text string `json:"text"`
}
