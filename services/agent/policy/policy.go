// Package policy decides whether a model's call runs, asks or is refused. It is pure.
package policy

import (
	"encoding/json"
	"slices"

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

// The reasons for asking.
const (
	byMode    = "mode"
	noSandbox = "no_sandbox"
	outside   = "outside_sandbox"
)

const readOnly = "The session is in plan mode, which is read only. Look with read, glob and grep, and describe what you would do."

// Decide judges a call.
func Decide(q Question) Verdict {
	if q.Mode == event.Full {
		return Verdict{}
	}
	if q.Tool.Name == "shell" || q.Tool.Name == "job" {
		return q.command()
	}
	// The file tools keep the limits themselves, on every system. Nothing holds another worker to them.
	v := Verdict{Confined: slices.Contains([]string{"read", "glob", "grep", "write", "edit"}, q.Tool.Name)}
	rule := "tool: " + q.Tool.Name
	switch {
	case !q.Tool.Effect.Changes():
	case q.Mode == event.Plan:
		v.Deny = readOnly
	case slices.Contains(q.Rules, rule):
	case !v.Confined:
		v.Ask, v.Rules = noSandbox, []string{rule}
	case q.Mode != event.Auto:
		v.Ask, v.Rules = byMode, []string{rule}
	}
	return v
}

// command judges a command, or an action on a job that a command left.
func (q Question) command() Verdict {
	var args struct {
		Command string `json:"command"`
		Action  string `json:"action"`
		Outside string `json:"outside_sandbox"`
	}
	err := json.Unmarshal(q.Args, &args)
	v := Verdict{Confined: q.Sandbox && args.Outside == ""}
	switch {
	case q.Tool.Name == "job" && err == nil && slices.Contains([]string{"read", "list", "kill"}, args.Action):
		return Verdict{Confined: q.Sandbox} // none of these sets anything going
	case q.Mode == event.Plan:
		return Verdict{Deny: readOnly}
	case q.Mode == event.Auto && v.Confined:
		return v
	case err != nil:
		return Verdict{Deny: "The arguments do not fit the tool's schema. Check their names and types, and call it again."}
	case !q.Sandbox:
		v.Ask = noSandbox
	case !v.Confined:
		v.Ask = outside
	default:
		v.Ask = byMode
	}
	// What is typed into a job has no known language, so no rule can cover it.
	if commands := parse(q.Shell, args.Command); q.Tool.Name == "shell" && len(commands) > 0 {
		if v.Rules = missingRules(commands, q.Rules, v.Confined); len(v.Rules) == 0 {
			v.Ask = ""
		}
	}
	return v
}
