package event

// Names of the events about rules. They belong to no session, and hold nothing of what was matched.
var (
	TypeRuleSet      = define[RuleSet]("rule.set", 1, "A rule is added or replaced. It looks at what happens from now on.")
	TypeRulePaused   = define[RulePaused]("rule.paused", 1, "A rule is paused, or with `paused` false looks on from now, with all its runs again.")
	TypeRuleRemoved  = define[RuleRemoved]("rule.removed", 1, "A rule is gone. Its sessions stay.")
	TypeRuleFired    = define[RuleFired]("rule.fired", 1, "A rule's run begins, stored together with its message.")
	TypeRuleFinished = define[RuleFinished]("rule.finished", 1, "A rule's run is over.")
)

// Rule sends a prompt when an event or a line of a job's output matches.
type Rule struct {
	On       string `json:"on,omitempty"`       // types of event; without any, it watches the output of jobs
	Match    string `json:"match,omitempty"`    // a regular expression, for the event's JSON or the line
	From     string `json:"from,omitempty"`     // the one session to watch, instead of those in Cwd
	Anywhere bool   `json:"anywhere,omitempty"` // watch every folder
	To       string `json:"to,omitempty"`       // the session to send to, instead of a new one
	Debounce int    `json:"debounce_s"`
	MaxRuns  int    `json:"max_runs"` // until a person resumes it
	Task
}

// Position is how far a rule has looked.
type Position struct {
	Seq  int64         `json:"seq"`
	Jobs []JobPosition `json:"jobs,omitempty"` // those that had started by Seq, and may have more to read
}

// JobPosition is a place in a job's output.
type JobPosition struct {
	Session string `json:"session"`
	Job     string `json:"job"`
	Offset  int64  `json:"offset"`
}

// RuleSet defines a rule.
type RuleSet struct {
	Name     string   `json:"name"`
	Position Position `json:"position"`
	Body     Rule     `json:"-"`
}

// RulePaused holds a rule, or lets it go on.
type RulePaused struct {
	Name     string   `json:"name"`
	Paused   bool     `json:"paused"`
	Position Position `json:"position"`
}

// RuleRemoved ends a rule.
type RuleRemoved struct {
	Name string `json:"name"`
}

// RuleFired stands for all matches up to Position.
type RuleFired struct {
	Name     string   `json:"name"`
	Matches  int      `json:"matches"`
	Position Position `json:"position"`
	Firing
}

// RuleFinished closes a rule's run.
type RuleFinished RunEnd
