// Package policy decides whether a model's call runs, asks or is refused. It is pure.
package policy

import (
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/event"
)

// Question is a model's call, and what bears on it.
type Question struct {
	Mode    event.Mode
	Sandbox bool   // commands in the session's folder can be confined
	Shell   string // the language of the shell tool's commands
	Tool    event.ToolSpec
	Args    json.RawMessage
	Rules   []string // the project's "always allow" rules
}

// Verdict is what becomes of a call. With neither Deny nor Ask, it runs.
type Verdict struct {
	Deny     string   // why it is refused, for the model
	Ask      string   // the reason of its approval.requested
	Rules    []string // what "always" would add; none if it cannot be offered
	Confined bool     // it runs within the sandbox's limits, approved or not
}

// Decide judges a call.
func Decide(q Question) Verdict {
	switch {
	case q.Mode == event.Full || !q.Tool.Effect.Changes():
		return Verdict{}
	case q.Mode == event.Plan:
		return Verdict{Deny: "The session is in plan mode, which is read only. Describe what you would do instead."}
	case q.Mode == event.Ask:
		return Verdict{Ask: "mode"}
	default:
		return Verdict{Ask: "no_sandbox"}
	}
}
