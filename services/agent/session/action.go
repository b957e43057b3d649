package session

import (
	"encoding/json"
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Actions is what a session is waiting for someone to do. Append comes first:
// once it is stored, ask again. The rest go on for as long as Next lists them.
type Actions struct {
	Append   []event.Event
	Ask      *Ask
	Vet      []api.Call // for the user's hooks; see [State.Vetted]
	Offer    []api.Call // until a worker claims them
	Watch    []Watch
	Children []Child
	Alarm    Alarm    // zero, or when to call [State.OutOfTime]
	Clients  []string // each must stay connected; see [State.Stop]
}

// Idle reports whether there is nothing to do.
func (a Actions) Idle() bool {
	return a.Ask == nil && a.Alarm.At.IsZero() && len(a.Children)+len(a.Vet)+len(a.Append)+len(a.Offer)+len(a.Watch)+len(a.Clients) == 0
}

func (a *Actions) add(events ...event.Event) { a.Append = append(a.Append, events...) }

func (a *Actions) attend(client string) {
	if client != "" && !slices.Contains(a.Clients, client) {
		a.Clients = append(a.Clients, client)
	}
}

// Ask is a request to the model; see [State.Answered].
type Ask struct {
	ID       string
	Model    event.Model
	Thread   int
	Attempt  int
	WaitMS   int64 // before asking
	Summary  bool  // it asks for one, in a compaction
	Tools    json.RawMessage
	Messages []json.RawMessage // never changed, so safe to share
	// A subagent first needs its Root to [State.Grant] the Charge.
	Root   string
	Charge event.SubagentCharged
}

// Child is a subagent that must [State.Heed] this until it ends; see [State.Collect].
type Child struct {
	Call, Session string
	Mode          event.Mode
	Client        string // whose environment its commands get
	Cancel        bool
}

// Watch is a claimed call whose worker must stay alive; see [State.Lost].
type Watch struct {
	event.ToolStarted
	Cancel bool // the worker is to be told to stop it
}

// Facts is all that Next knows besides the session's own events.
type Facts struct {
	Run        string                 // this run of the stack
	Hooked     func(tool string) bool // nil if there are no hooks
	MaxRepeats int
	Rules      []string // the project's "always allow" rules
}
