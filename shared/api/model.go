package api

import (
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/event"
)

// The adapter's operations.
var (
	DescribeModel = declare[DescribeRequest, ModelInfo](Spec{
		Name: "model.describe", Scope: Owner, Owner: "adapter", Route: "GET /api/model",
		Doc: "Name the model in use, and what keeps it from working.",
	})
	ListModels = declare[ListModelsRequest, ModelList](Spec{
		Name: "model.list", Scope: Owner, Owner: "adapter", Route: "GET /api/models",
		Doc: "List the models that a session can choose.",
	})
	AskModel = declare[Question, Answer](Spec{
		Name: "model.ask", Scope: Service, Owner: "adapter",
		Doc: "Get the model's next reply. Asking again with the same id joins the request under way.",
	})
	CancelModel = declare[QuestionRef, None](Spec{
		Name: "model.cancel", Scope: Service, Owner: "adapter",
		Doc: "Give up on a reply.",
	})
)

// DescribeRequest may carry digests of the caller's provider variables, by name.
type DescribeRequest struct {
	Model     string            `json:"model,omitempty"` // the default one if empty
	Variables map[string]string `json:"variables,omitempty"`
}

// ModelInfo describes the model.
type ModelInfo struct {
	Model    string   `json:"model"`
	Provider string   `json:"provider"`
	Protocol string   `json:"protocol"`          // how it calls tools: "native" or "text"
	Context  int      `json:"context,omitempty"` // in tokens, where it is known
	Prices   *Prices  `json:"prices,omitempty"`
	Default  bool     `json:"default,omitempty"`
	Images   bool     `json:"images,omitempty"` // it takes images
	Scripted bool     `json:"scripted,omitempty"`
	Problem  string   `json:"problem,omitempty"`
	Differ   []string `json:"differ,omitempty"` // the caller's variables that the adapter has otherwise
}

// Prices are in US dollars for a million tokens.
type Prices struct {
	Input  float64 `json:"input" toml:"input"`
	Cached float64 `json:"cached" toml:"cached"` // input that the provider had in its cache
	Output float64 `json:"output" toml:"output"`
}

// ListModelsRequest may name a provider, whose server is then asked what it has.
type ListModelsRequest struct {
	Provider string `json:"provider,omitempty"`
}

// ModelList has the default model first.
type ModelList struct {
	Models []ModelInfo `json:"models"`
	// Open names the providers that take any model, as PROVIDER/NAME.
	Open []string `json:"open,omitempty"`
}

// QuestionRef names one request to the model.
type QuestionRef struct {
	Session string `json:"session"`
	ID      string `json:"id"`
}

// Question asks for a reply to a session's history. The adapter keeps what it
// was sent of a Thread, so Messages may start at From.
type Question struct {
	QuestionRef
	Model event.Model `json:"model,omitzero"`
	// Thread numbers the session's histories. Each only ever grows; a compaction starts the next.
	Thread   int               `json:"thread"`
	Attempt  int               `json:"attempt"`           // from 1
	Summary  bool              `json:"summary,omitempty"` // it asks for one of the history
	From     int               `json:"from"`
	Messages []json.RawMessage `json:"messages"`        // in the Chat Completions format
	Tools    json.RawMessage   `json:"tools,omitempty"` // likewise; sent when From is 0
}

// Answer has one of Resend, Replied and Failed. Events keep their bodies out
// of their own JSON, so those travel beside them.
type Answer struct {
	Resend  bool                `json:"resend,omitempty"` // the adapter lacks the messages before From
	Replied *event.ModelReplied `json:"replied,omitempty"`
	Reply   event.Reply         `json:"reply,omitzero"`
	Failed  *event.ModelFailed  `json:"failed,omitempty"`
	Error   string              `json:"error,omitempty"`
	Note    string              `json:"note,omitempty"`
}
