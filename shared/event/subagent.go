package event

// Names of the events about a session's subagents.
var (
	TypeSubagentStarted = define[SubagentStarted]("subagent.started", 1, "A `task` call starts a child session, whose last answer will be the call's result.")
	TypeSubagentCharged = define[SubagentCharged]("subagent.charged", 1, "In the root session: a subagent is granted a request, or has ended, and the turn's budget bears it.")
)

// SubagentStarted ties a call to its child session.
type SubagentStarted struct {
	Call     string `json:"call"`
	Subagent string `json:"subagent"`
}

// SubagentCharged gives a subagent's totals so far.
type SubagentCharged struct {
	Subagent string  `json:"subagent"`
	Steps    int     `json:"steps"`
	USD      float64 `json:"usd"`
}

// Lineage places a subagent's session.
type Lineage struct {
	Parent string `json:"parent"`
	Root   string `json:"root"`
	Depth  int    `json:"depth"` // 1 for a child of the root
}
