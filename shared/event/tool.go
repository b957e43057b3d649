package event

import "encoding/json"

// Names of the events about a tool call.
var (
	TypeToolRequested     = define[ToolRequested]("tool.requested", 1, "A person calls a tool directly. A model's calls are in `model.replied`.")
	TypeToolStopped       = define[ToolStopped]("tool.stopped", 1, "A person's direct call is asked to stop.")
	TypeToolStarted       = define[ToolStarted]("tool.started", 1, "A worker claims a call. Nothing runs before this is stored.")
	TypeToolFinished      = define[ToolFinished]("tool.finished", 1, "The one result of a call.")
	TypeApprovalRequested = define[ApprovalRequested]("approval.requested", 1, "A call waits for a person. It stops waiting once it has an answer or a result.")
	TypeApprovalAnswered  = define[ApprovalAnswered]("approval.answered", 1, "The one answer to an approval. With `always`, its rules hold for the project from now on.")
	TypePermissionRevoked = define[PermissionRevoked]("permission.revoked", 1, "An \"always allow\" rule no longer holds for the project.")
)

// Effect is the most that a tool can do.
type Effect string

// The effects. Read and Net calls run side by side; the others one at a time.
const (
	Read  Effect = "read"
	Net   Effect = "net"
	Write Effect = "write"
	Exec  Effect = "exec"
)

// Values lists the effects.
func (Effect) Values() []string { return []string{"read", "net", "write", "exec"} }

// Changes reports whether a call with this effect may change files.
func (e Effect) Changes() bool { return e == Write || e == Exec }

// ToolSpec is a tool as its worker announces it.
type ToolSpec struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	Effect      Effect          `json:"effect"`
}

// Outcome is how a call ended.
type Outcome string

// The outcomes. Unknown means that the worker died with the call claimed.
const (
	OK        Outcome = "ok"
	Failed    Outcome = "failed"
	Denied    Outcome = "denied"
	Cancelled Outcome = "cancelled"
	Unknown   Outcome = "unknown"
)

// Values lists the outcomes.
func (Outcome) Values() []string { return []string{"ok", "failed", "denied", "cancelled", "unknown"} }

// ToolRequested is a person's own call.
type ToolRequested struct {
	Call   string `json:"call"`
	Tool   string `json:"tool"`
	Run    string `json:"run"`
	Client string `json:"client,omitempty"`
	Body   struct {
		Args json.RawMessage `json:"args"`
	} `json:"-"`
}

// ToolStopped asks a person's own call to stop.
type ToolStopped struct {
	Call string `json:"call"`
}

// ToolStarted is a worker's claim. Its live stream has the call's id.
type ToolStarted struct {
	Call        string `json:"call"`
	Tool        string `json:"tool"`
	Worker      string `json:"worker"`
	Incarnation string `json:"incarnation"`
}

// ToolFinished is a call's result.
type ToolFinished struct {
	Call        string  `json:"call"`
	Tool        string  `json:"tool"`
	Incarnation string  `json:"incarnation,omitempty"` // the claim that it closes; empty for a call that never ran
	Outcome     Outcome `json:"outcome"`
	Code        string  `json:"code,omitempty"` // the kind of failure, such as "exit" or "timeout"
	Exit        *int    `json:"exit,omitempty"`
	MS          float64 `json:"ms"`
	Body        struct {
		Output string          `json:"output"`         // what the model reads
		Data   json.RawMessage `json:"data,omitempty"` // the same for programs
	} `json:"-"`
}

// ApprovalRequested puts a call before a person.
type ApprovalRequested struct {
	Call   string `json:"call"`
	Tool   string `json:"tool"`
	Reason string `json:"reason"` // "mode", "no_sandbox", "outside_sandbox", "hook", or "question" for ask_user
	Body   struct {
		Args  json.RawMessage `json:"args"`
		Cwd   string          `json:"cwd"`
		Note  string          `json:"note,omitempty"`  // a hook's words
		Rules []string        `json:"rules,omitempty"` // what "always" would allow
	} `json:"-"`
}

// ApprovalAnswered is a person's decision.
type ApprovalAnswered struct {
	Call    string `json:"call"`
	Project string `json:"project"`
	Allow   bool   `json:"allow"`
	Always  bool   `json:"always,omitempty"`
	Body    struct {
		Note  string   `json:"note,omitempty"`
		Rules []string `json:"rules,omitempty"`
	} `json:"-"`
}

// PermissionRevoked withdraws an "always allow" rule.
type PermissionRevoked struct {
	Project string `json:"project"`
	Body    struct {
		Rule string `json:"rule"`
	} `json:"-"`
}
