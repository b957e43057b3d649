package agent

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/muyu-harness/muyu/services/agent/firing"
	"github.com/muyu-harness/muyu/services/agent/rule"
	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// commandSeconds ends a scheduled command that has no limit of its own, since it would block all later runs.
const commandSeconds = 60 * 60

// launch is a run that is about to begin.
type launch struct {
	firing.History
	event.Task
	command     string // instead of the prompt
	session, id string // id is the message's or the call's
	title       string // empty for a session that must exist
	fired       func(event.Firing) any
	finished    func(event.RunEnd) any
	orphaned    any // stored too if a session that must exist does not, since no later run could begin either
}

// setUp prepares a session for a task, which also shows whether its folder, preset and model exist.
func (a *agent) setUp(ctx context.Context, t event.Task, manual bool) (event.SessionStarted, error) {
	if !manual {
		return a.prepare(ctx, api.StartRequest{Cwd: t.Cwd, Preset: t.Preset, Mode: t.Mode, Model: event.Model{Name: t.Model}})
	}
	workspace, err := api.InspectWorkspace.Call(ctx, a.conn, api.FolderRef{Cwd: t.Cwd})
	start := startIn(workspace, event.Full)
	start.Manual = true
	return start, err
}

// fire stores a firing in one batch with its message or call, so there is never
// one without the other. If the run cannot begin, that is its outcome; a passing fault is an error.
func (a *agent) fire(ctx context.Context, l launch) (api.Done, error) {
	done, err := a.begin(ctx, l)
	if err == nil || ctx.Err() != nil || api.Is(err, api.Absent) || api.Is(err, api.Unavailable) {
		return done, err
	}
	end := event.RunEnd{Name: l.Name, Outcome: event.TurnFailed, Code: "not_started"}
	var also []event.Event
	if end.Body.Error = err.Error(); l.title == "" && api.Is(err, api.NotFound) {
		end.Code, also = rule.Orphaned, []event.Event{l.Follow("orphaned", l.orphaned)}
		end.Body.Error = "its session " + l.session + " was deleted, so it is paused; replace it with one that sends elsewhere"
	}
	return a.record(append([]event.Event{l.Follow("fired", l.fired(event.Firing{})), l.Follow("refused", l.finished(end))}, also...)...)
}

func (a *agent) begin(ctx context.Context, l launch) (api.Done, error) {
	if l.title != "" {
		start, err := a.setUp(ctx, l.Task, l.command != "")
		if err != nil {
			return api.Done{}, err
		}
		_, err = a.decide(l.session, func(s *session.State) ([]event.Event, error) {
			events, err := s.Create(start)
			if len(events) > 0 {
				events = append(events, s.Rename(l.title))
			}
			return events, err
		})
		if err != nil {
			return api.Done{}, err
		}
	}
	return a.change(l.session, func(s *session.State) ([]event.Event, error) {
		if l.command != "" {
			args := map[string]any{"command": l.command, "timeout_s": cmp.Or(l.Budget.Seconds, commandSeconds)}
			call := s.Request(api.RunRequest{Tool: "shell", Args: event.JSON(args), Call: l.id}, a.cfg.Run)
			return []event.Event{l.Follow("fired", l.fired(event.Firing{Session: s.ID, Call: call.ID})), call}, nil
		}
		sent, err := s.Send(api.SendRequest{Message: l.id, Text: l.Prompt, Attachment: api.Attachment{Budget: l.Budget}}, a.cfg.Run)
		if len(sent) == 0 {
			return nil, cmp.Or(err, api.Errorf(api.Conflict, "session %s has had a message %s before", s.ID, l.id))
		}
		return slices.Insert(sent, 0, l.Follow("fired", l.fired(event.Firing{Session: s.ID, Message: l.id}))), nil
	})
}

// conclude waits for the end of an open run. Once the next is wanted, a run that is only paused makes way.
func (a *agent) conclude(ctx context.Context, name string, run api.Run, wanted func() bool) (event.RunEnd, error) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		for api.Sleep(ctx, glanceEvery) == nil {
			if wanted() && a.cfg.Home.Lasting() {
				a.dropIfStalled(ctx, run)
			}
		}
	})
	progress := firing.Progress{Firing: run.Firing, End: event.RunEnd{Name: name, Session: run.Session}}
	q := api.Query{After: run.Seq, Session: run.Session, Type: firing.Types, Bare: firing.Types}
	err := eventlog.Until(ctx, a.conn, q, func(_ event.Event, payload any) bool { return progress.Apply(payload) })
	return progress.End, err
}

// dropIfStalled leaves alone a run that works, or that waits for an approval. A failure only means another try.
func (a *agent) dropIfStalled(ctx context.Context, run api.Run) {
	if status := a.status(ctx, run.Session); status != api.Paused && status != api.Failed {
		return
	}
	_, _ = a.change(run.Session, func(s *session.State) ([]event.Event, error) {
		if deleted, err := s.Delete(run.Message); err == nil {
			return deleted, nil
		}
		return s.Stop("", "user"), nil
	})
}

// status is a session's, with its subagents' approvals counted as its own.
func (a *agent) status(ctx context.Context, id string) api.Status {
	status, approvals := api.Idle, []api.Approval(nil)
	_ = a.index.ViewAt(ctx, 0, func(x *index, _ int64) { // it fails only if ctx ends
		if activity := x.Sessions[id]; activity != nil {
			status, approvals = activity.Status(), slices.Clone(x.Approvals)
		}
	})
	for _, approval := range approvals {
		if o, _ := a.origin(ctx, approval.Session); o.Root == id {
			return api.NeedsYou
		}
	}
	return status
}

// withStatus says what an open run is doing.
func (a *agent) withStatus(ctx context.Context, h firing.History) []api.Run {
	run, open := h.Open()
	if !open {
		return h.Runs
	}
	if run.Status = a.status(ctx, run.Session); run.Status == api.Idle { // a job that it left is running
		run.Status = api.Running
	}
	return slices.Concat([]api.Run{run}, h.Runs[1:])
}

// origin needs no driver, and also knows a session that has been deleted.
func (a *agent) origin(ctx context.Context, id string) (rule.Origin, error) {
	if id == "" {
		return rule.Origin{}, nil
	}
	page, err := api.ReadEvents.Insist(ctx, a.conn, api.Query{Session: id, Type: event.TypeSessionStarted, Bare: event.TypeSessionStarted})
	if err != nil || len(page.Events) == 0 {
		return rule.Origin{Root: id}, err
	}
	_, payload, _ := eventlog.Record(page.Events[0]).Decode() // the journal stores only events that decode
	start := payload.(*event.SessionStarted)
	return rule.Origin{Project: start.Project, Root: cmp.Or(start.Lineage.Root, id)}, nil
}
