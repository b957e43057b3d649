package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/muyu-harness/muyu/shared/event"
)

// The operations with which a person uses tools.
var (
	ListTools = declare[None, ToolList](Spec{
		Name: "tool.list", Scope: Read, Owner: "agent", Route: "GET /api/tools",
		Doc: "List the tools that workers offer now.",
	})
	RunTool = declare[RunRequest, RunReply](Spec{
		Name: "tool.run", Scope: Owner, Owner: "agent", Route: "POST /api/tools/:tool",
		Doc: "Call a tool as the user, with no approval and no sandbox, and wait for its result unless `detach` is set.",
	})
)

// The worker contract.
var (
	AnnounceWorker = declare[Announcement, None](Spec{
		Name: "worker.announce", Scope: Worker, Owner: "agent",
		Doc: "Offer tools. A worker does so when it starts, when it reconnects, and at each roll call.",
	})
	// OfferCall is served At the tool's name.
	OfferCall = declare[Call, None](Spec{
		Name: "call", Scope: Service, Owner: "tool's worker",
		Doc: "Offer a call to one of the tool's workers. It may be offered again until it is claimed.",
	})
	ClaimCall = declare[Claim, Claimed](Spec{
		Name: "worker.claim", Scope: Worker, Owner: "bus",
		Doc: "Store `tool.started`. The worker runs the call only if it is granted.",
	})
	FinishCall = declare[Finish, None](Spec{
		Name: "worker.finish", Scope: Worker, Owner: "bus",
		Doc: "Store `tool.finished` for a call that this incarnation claimed.",
	})
	// CheckWorker is served At the worker's name.
	CheckWorker = declare[Check, Presence](Spec{
		Name: "check", Scope: Service, Owner: "worker",
		Doc: "Ask which incarnation of a worker is alive, and perhaps to cancel a call.",
	})
	// ClientEnv is served At the client's name.
	ClientEnv = declare[None, Environment](Spec{
		Name: "client.env", Scope: Service, Owner: "command line",
		Doc: "The environment, less secrets, that an attached command line lends to its commands.",
	})
	// PingClient is served At the client's name.
	PingClient = declare[None, None](Spec{
		Name: "client.ping", Scope: Service, Owner: "command line",
		Doc: "Ask whether an attached command line is still there.",
	})
)

// RollCallSubject is where a new agent asks the workers to announce themselves.
const RollCallSubject = "muyu.rollcall"

// ToolList is sorted by name.
type ToolList struct {
	Tools []event.ToolSpec `json:"tools"`
}

// RunRequest calls a tool in a session, or else in the manual session of the folder Cwd.
// Giving Call makes it safe to repeat.
type RunRequest struct {
	Tool    string          `json:"tool"`
	Args    json.RawMessage `json:"args,omitempty"`
	Session string          `json:"session,omitempty"`
	Cwd     string          `json:"cwd,omitempty"`
	Call    string          `json:"call,omitempty"`
	Client  string          `json:"client,omitempty"`
	Detach  bool            `json:"detach,omitempty"`
}

// Validate checks that the call has a place.
func (r RunRequest) Validate() error {
	if r.Session == "" && r.Cwd == "" {
		return errors.New(`give "cwd" or "session"`)
	}
	return checkNames("call", r.Call, "client", r.Client)
}

// RunReply has a result unless the call was detached.
type RunReply struct {
	Session string          `json:"session"`
	Call    string          `json:"call"`
	Outcome event.Outcome   `json:"outcome,omitempty"`
	Output  string          `json:"output"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Announcement is a worker's offer. No two live workers share a name.
type Announcement struct {
	Worker string           `json:"worker"`
	Runner string           `json:"runner,omitempty"` // its tools are only for the sessions tied to this named runner
	Tools  []event.ToolSpec `json:"tools"`
}

// Validate checks the names, effects and schemas.
func (a Announcement) Validate() error {
	if !event.ValidName(a.Worker) {
		return errors.New(`"worker" must be ` + event.NameRule)
	}
	for _, t := range a.Tools {
		switch {
		case !event.ValidName(t.Name):
			return fmt.Errorf("the tool name %q must be %s", t.Name, event.NameRule)
		case !slices.Contains(t.Effect.Values(), string(t.Effect)):
			return fmt.Errorf(`tool %s: "effect" must be read, net, write or exec`, t.Name)
		case len(t.Schema) == 0 || t.Schema[0] != '{':
			return fmt.Errorf(`tool %s: "schema" must be a JSON Schema object`, t.Name)
		}
	}
	return nil
}

// Call is one use of a tool, as its worker gets it.
type Call struct {
	Session string          `json:"session"`
	Call    string          `json:"call"`
	Root    string          `json:"root,omitempty"` // the session at the top, if Session is a subagent
	Step    int             `json:"step"`           // it is the session's Nth call
	Tool    string          `json:"tool"`
	Args    json.RawMessage `json:"args"`
	Cwd     string          `json:"cwd"`
	// Confined asks for the sandbox's limits. A worker that cannot keep them fails the call.
	Confined bool   `json:"confined,omitempty"`
	ByUser   bool   `json:"by_user,omitempty"`
	Client   string `json:"client,omitempty"` // whose environment commands get; see ClientEnv
}

// Claim asks for a call.
type Claim struct {
	Session string `json:"session"`
	event.ToolStarted
}

// Claimed says whether the claim stands and the call has no result yet.
type Claimed struct {
	Granted bool `json:"granted"`
}

// Finish reports a claimed call's result.
type Finish struct {
	Session string `json:"session"`
	event.ToolFinished
	Output string          `json:"output"`
	Data   json.RawMessage `json:"data,omitempty"`
}

// Validate checks that the result names a claim and an outcome.
func (f Finish) Validate() error {
	if f.Incarnation == "" || !slices.Contains(f.Outcome.Values(), string(f.Outcome)) {
		return errors.New(`a result needs "incarnation" and a known "outcome"`)
	}
	return nil
}

// Check asks after a worker.
type Check struct {
	Cancel string `json:"cancel,omitempty"` // a call to stop
}

// Presence is a worker's answer to a Check.
type Presence struct {
	Incarnation string `json:"incarnation"`
}

// Environment is a list of NAME=value.
type Environment struct {
	Env []string `json:"env"`
}
