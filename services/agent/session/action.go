package session

import (
	"encoding/json"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Actions is what a session is waiting for someone to do. Append comes first:
// once it is stored, ask again. The rest go on for as long as Next lists them.
type Actions struct {
	Append  []event.Event
	Ask     *Ask
	Offer   []api.Call // until a worker claims them
	Watch   []Watch
	Clients []string // each must stay connected; see [State.Stop]
}

// Idle reports whether there is nothing to do.
func (a Actions) Idle() bool {
	return a.Ask == nil && len(a.Append)+len(a.Offer)+len(a.Watch)+len(a.Clients) == 0
}

// Ask is a request to the model; see [State.Answered].
type Ask struct {
	ID       string
	Model    event.Model
	Attempt  int
	Wait     time.Duration // before asking
	Tools    json.RawMessage
	Messages []json.RawMessage // never changed, so safe to share
}

// Watch is a claimed call whose worker must stay alive; see [State.Lost].
type Watch struct {
	event.ToolStarted
	Cancel bool // the worker is to be told to stop it
}

// Facts is all that Next knows besides the session's own events.
type Facts struct {
	Run   string   // this run of the stack
	Rules []string // the project's "always allow" rules
}
