package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// The bounds on subagents. The last two hold for each parent.
const maxDepth, maxAtOnce, maxPerTurn = 2, 4, 32

func (s *State) isSubagent() bool { return s.Start.Lineage.Parent != "" }

// attendant is the client whose leaving stops the turn. A subagent has none:
// its parent stops it, so it outlasts a client that leaves at a pause.
func (s *State) attendant() string {
	if s.isSubagent() {
		return ""
	}
	return s.turn.client
}

type taskArgs struct {
	Prompt string `json:"prompt"`
}

// task starts a child with its parent's folder, model and mode, and no tool that its parent lacks.
func (s *State) task(a *Actions, c *call, args taskArgs) error {
	switch {
	case c.request != nil:
		return errors.New("task: only a model starts subagents; use `muyu run`")
	case strings.TrimSpace(args.Prompt) == "":
		return errors.New(`task: "prompt" is empty`)
	case s.turn.subagents >= maxPerTurn:
		return fmt.Errorf("task: a turn may start at most %d subagents; do the rest yourself", maxPerTurn)
	case len(a.Append) > 0 || len(a.Children) >= maxAtOnce: // one at a time, so that the counts are exact
		return nil
	}
	id := "sub-" + event.ProjectID(c.Call)
	start := *s.Start
	start.Budget, start.Lineage = event.Budget{}, event.Lineage{Parent: s.ID, Root: s.Start.Lineage.Root, Depth: s.Start.Lineage.Depth + 1}
	if !s.isSubagent() {
		start.Lineage.Root = s.ID
		start.Body.System += "\n\n" + wording("subagent")
	}
	start.Body.Tools = slices.DeleteFunc(slices.Clone(start.Body.Tools), func(t event.ToolSpec) bool {
		return t.Name == "todo" || t.Name == "ask_user" || t.Name == "task" && start.Lineage.Depth >= maxDepth
	})
	child := &State{ID: id}
	a.add(
		event.New(c.Call+".subagent", s.ID, event.SubagentStarted{Call: c.Call, Subagent: id}),
		event.New(id+".started", id, start),
		child.queuedEvent(api.SendRequest{Message: "task", Text: args.Prompt, Attachment: api.Attachment{Client: s.turn.client}}, s.run),
	)
	return nil
}

// Ending is how a subagent's work ended.
type Ending struct {
	Outcome event.Outcome
	Output  string
	Time    time.Time
}

// Heed brings a subagent in line with what its parent wants of it now. The
// ending is nil while it has work left.
func (s *State) Heed(c Child, run string) ([]event.Event, *Ending) {
	switch {
	case s.Start == nil:
		return nil, &Ending{event.Failed, wording("subagent_failed", "its session was deleted"), s.now}
	case s.turn == nil && s.last.Outcome == event.TurnDone:
		return nil, &Ending{event.OK, s.history.answer, s.now}
	case s.turn == nil && s.last.Outcome == event.TurnFailed:
		return nil, &Ending{event.Failed, wording("subagent_failed", s.last.Body.Error), s.now}
	case s.turn == nil && len(s.queue) == 0:
		return nil, &Ending{event.Cancelled, wording("subagent_failed", "it was stopped"), s.now}
	case s.turn == nil && c.Cancel:
		events, _ := s.Delete(s.queue[0].Message)
		return events, nil
	case c.Cancel:
		return s.Stop("", "user"), nil
	case s.paused && s.turn != nil && s.turn.repeated:
		return []event.Event{s.interrupt("repeating", false)}, nil
	case s.paused, s.turn != nil && s.turn.client != c.Client:
		return []event.Event{s.follow("resumed", event.SessionResumed{Run: run, Client: c.Client})}, nil
	case c.Mode != s.Start.Mode:
		return []event.Event{s.follow("configured", event.SessionConfigured{Mode: c.Mode})}, nil
	}
	return nil, nil
}

// Collect makes a subagent's ending the result of its call.
func (s *State) Collect(call string, end Ending) []event.Event {
	c, code := s.call(call), ""
	if c.subagent == "" || c.result != nil {
		return nil
	}
	if end.Outcome == event.Failed {
		code = "subagent"
	}
	return []event.Event{s.timedResult(c, end.Outcome, code, end.Output, max(0, end.Time.Sub(c.began)))}
}
