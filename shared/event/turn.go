package event

import "encoding/json"

// Names of the events about a turn.
var (
	TypeTurnStarted     = define[TurnStarted]("turn.started", 1, "A message leaves the queue and the model starts on it. With no message, the last turn is taken up again.")
	TypeTurnInterrupted = define[TurnInterrupted]("turn.interrupted", 1, "Someone asks the turn to stop. Unless `release` is set, the queue is held.")
	TypeTurnFinished    = define[TurnFinished]("turn.finished", 1, "The turn is over, and each of its calls has a result. A failed turn holds the queue.")
	TypeModelReplied    = define[ModelReplied]("model.replied", 1, "The model gave a complete reply.")
	TypeModelFailed     = define[ModelFailed]("model.failed", 1, "A request gave no usable reply, and nothing from it runs. With `retry_ms`, it is tried again.")
)

// TurnStarted opens a turn.
type TurnStarted struct {
	Turn    string `json:"turn"`
	Message string `json:"message,omitempty"`
	Client  string `json:"client,omitempty"`
	Compact bool   `json:"compact,omitempty"` // it only compacts the history
}

// TurnInterrupted asks a turn to stop, and cancels its pending approvals.
type TurnInterrupted struct {
	Turn    string `json:"turn"`
	Reason  string `json:"reason"`            // "user" or "client_left"
	Release bool   `json:"release,omitempty"` // the queue goes on afterwards
}

// TurnOutcome is how a turn ended.
type TurnOutcome string

// The ways a turn ends.
const (
	TurnDone    TurnOutcome = "done"
	TurnStopped TurnOutcome = "interrupted"
	TurnFailed  TurnOutcome = "failed"
)

// Values lists the outcomes.
func (TurnOutcome) Values() []string { return []string{"done", "interrupted", "failed"} }

// TurnFinished closes a turn.
type TurnFinished struct {
	Turn    string      `json:"turn"`
	Outcome TurnOutcome `json:"outcome"`
	Code    string      `json:"code,omitempty"`
	Steps   int         `json:"steps"`
	Body    struct {
		Error string `json:"error,omitempty"`
	} `json:"-"`
}

// Usage counts one request's tokens. Cached is part of Prompt, and Reasoning of Completion.
type Usage struct {
	Prompt     int `json:"prompt"`
	Cached     int `json:"cached"`
	Completion int `json:"completion"`
	Reasoning  int `json:"reasoning"`
}

// ModelReplied is a complete reply. Its id, which its live stream shares, is the turn's, a dot and one more part.
type ModelReplied struct {
	Turn    string  `json:"turn"`
	Model   string  `json:"model"`
	Usage   Usage   `json:"usage"`
	CostUSD float64 `json:"cost_usd,omitempty"` // absent where the model's prices are unknown
	MS      int64   `json:"ms"`
	Context int     `json:"context,omitempty"` // the model's context size in tokens, where it is known
	Summary bool    `json:"summary,omitempty"` // it ends a compaction
	ThinkMS int64   `json:"think_ms,omitempty"`
	Body    Reply   `json:"-"`
}

// Reply is what a model said.
type Reply struct {
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	// Details is the provider's own record of its reasoning, passed back unchanged.
	Details []json.RawMessage `json:"details,omitempty"`
	Calls   []ModelCall       `json:"calls,omitempty"`
}

// ModelCall is one tool call in a reply.
type ModelCall struct {
	Call      string          `json:"call"` // Muyu's id, which later events refer to
	ID        string          `json:"id"`   // the provider's id
	Tool      string          `json:"tool"`
	Arguments string          `json:"arguments"`       // a JSON object, as the model wrote it
	Extra     json.RawMessage `json:"extra,omitempty"` // passed back unchanged
}

// ModelFailed is a request that gave nothing to act on. Its live stream has the event's id.
type ModelFailed struct {
	Turn    string  `json:"turn"`
	Model   string  `json:"model"`
	Code    string  `json:"code"`
	Attempt int     `json:"attempt"`
	RetryMS int64   `json:"retry_ms,omitempty"`
	Usage   Usage   `json:"usage,omitzero"`
	CostUSD float64 `json:"cost_usd,omitempty"`
	Body    struct {
		Error string `json:"error"`          // the cause and the remedy, for a person
		Note  string `json:"note,omitempty"` // a correction, for the model
	} `json:"-"`
}
