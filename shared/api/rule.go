package api

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// The operations on rules.
var (
	ListRules = declare[None, RuleList](Spec{
		Name: "rule.list", Scope: Read, Owner: "agent", Route: "GET /api/rules",
		Doc: "List the rules by name, each with its last ten runs.",
	})
	SetRule = declare[RuleRequest, Done](Spec{
		Name: "rule.set", Scope: Owner, Owner: "agent", Route: "PUT /api/rules/:name",
		Doc: "Add a rule, or with `replace` change one. `debounce_s` defaults to 5 and `max_runs` to 20.",
	})
	PauseRule = declare[PauseRequest, Done](Spec{
		Name: "rule.pause", Scope: Owner, Owner: "agent", Route: "PUT /api/rules/:name/paused",
		Doc: "Pause a rule, or with `paused` false resume it, with all its runs again.",
	})
	RemoveRule = declare[NameRef, Done](Spec{
		Name: "rule.remove", Scope: Owner, Owner: "agent", Route: "DELETE /api/rules/:name",
		Doc: "Remove a rule. A run that is open goes on in its session.",
	})
	TestRule = declare[event.Rule, RuleTrial](Spec{
		Name: "rule.test", Scope: Owner, Owner: "agent", Route: "POST /api/rules/test",
		Doc: "Show what a rule would have matched in the past log. It needs no prompt, and nothing is sent.",
	})
	ScanJob = declare[ScanRequest, ScanReply](Spec{
		Name: "job.scan", Scope: Service, Owner: "runner",
		Doc: "Find the lines of a job's output that match, from an offset on.",
	})
)

// RuleRequest defines a rule.
type RuleRequest struct {
	Name    string `json:"name"`
	Replace bool   `json:"replace,omitempty"`
	event.Rule
}

// Validate checks all but what the rule matches, which the agent does.
func (r RuleRequest) Validate() error {
	switch {
	case strings.TrimSpace(r.Prompt) == "":
		return errors.New("give the prompt to send")
	case r.To != "" && choosesSetup(r.Task):
		return fmt.Errorf("session %s has its own preset, mode and model; leave them out, or let the rule start a session", r.To)
	}
	return cmp.Or(checkNames("to", r.To), checkTask(r.Name, r.Task))
}

// RuleList has Firing false in a stack that was started on demand.
type RuleList struct {
	Firing bool   `json:"firing"`
	Rules  []Rule `json:"rules"`
}

// Rule is a rule as it stands. With no runs Left, it waits to be resumed.
type Rule struct {
	Name string `json:"name"`
	event.Rule
	Paused bool  `json:"paused,omitempty"`
	Left   int   `json:"left"`
	Runs   []Run `json:"runs,omitempty"` // the newest first
}

// RuleTrial is what a rule would have matched.
type RuleTrial struct {
	Matches int         `json:"matches"`
	Runs    int         `json:"runs"`           // at most, after the debounce
	Last    []RuleMatch `json:"last,omitempty"` // up to 20, the oldest first
}

// RuleMatch is an event as JSON, or a line of a job's output with those that follow it.
type RuleMatch struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session,omitempty"`
	Job     string    `json:"job,omitempty"`
	Text    string    `json:"text"`
}

// ScanRequest with a negative offset asks only where the output ends now.
type ScanRequest struct {
	event.JobPosition
	Match string `json:"match"`
	Wait  bool   `json:"wait,omitempty"` // for a match, but not for ever
}

// ScanReply has the first few of the matches up to Offset.
type ScanReply struct {
	Matches int      `json:"matches"`
	Texts   []string `json:"texts,omitempty"`
	Offset  int64    `json:"offset"`
	Ended   bool     `json:"ended,omitempty"` // there will be no more
}
