package agent

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const (
	// stopWait is how long a session's calls get to end. It is then deleted all the same.
	stopWait = 10 * time.Second
	// eraseRetry is the pause before a deletion that could not be completed is taken up again.
	eraseRetry = 30 * time.Second
)

// eraser takes each session from session.deleted, at which the journal erases its
// bodies, to session.erased. Every step between the two may be repeated.
type eraser struct {
	*agent
	erasing sync.Mutex
}

func (e *eraser) delete(ctx context.Context, ref api.SessionRef) (api.Done, error) {
	var done api.Done
	err := e.index.View(ctx, func(x *index, _ int64) { done.Seq = x.Deleted[ref.Session].Seq })
	if err == nil && done.Seq == 0 {
		done, err = e.remove(ctx, ref.Session)
	}
	if err != nil {
		return done, err
	}
	if err := e.erase(ctx); err != nil {
		return done, fmt.Errorf("session %s is deleted, but some of its text is still on disk, and Muyu keeps trying: %w", ref.Session, err)
	}
	return done, nil
}

// remove stops a session and then deletes it. No other command comes between the last look and the deletion.
func (e *eraser) remove(ctx context.Context, id string) (api.Done, error) {
	for deadline := time.Now().Add(stopWait); ; {
		busy := false
		done, err := e.change(id, func(s *session.State) ([]event.Event, error) {
			if busy = s.Busy() && time.Now().Before(deadline); busy {
				return s.Stop("", "user"), nil
			}
			return []event.Event{s.Remove()}, nil
		})
		if err != nil || !busy {
			return done, err
		}
		if err := api.Sleep(ctx, 10*time.Millisecond); err != nil {
			return done, err
		}
	}
}

// erase completes all deletions so far, and those of their subagents.
func (e *eraser) erase(ctx context.Context) error {
	e.erasing.Lock()
	defer e.erasing.Unlock()
	var erased []event.Event
	var last int64
	var failures error // one session's does not hold up the others
	for seen, more := map[string]bool{}, true; more; {
		var deleted []event.Event
		if err := e.index.View(ctx, func(x *index, _ int64) { deleted = slices.Collect(maps.Values(x.Deleted)) }); err != nil {
			return err
		}
		deleted = slices.DeleteFunc(deleted, func(d event.Event) bool { return seen[d.Session] })
		for _, d := range deleted {
			seen[d.Session], last = true, max(last, d.Seq)
			if err := e.forget(ctx, d.Session); err != nil {
				failures = errors.Join(failures, err)
				continue
			}
			erased = append(erased, event.New(fmt.Sprint(d.Session, ".", d.Seq, ".erased"), d.Session, event.SessionErased{}))
		}
		more = len(deleted) > 0
	}
	if last == 0 {
		return nil
	}
	if err := eventlog.Outdate(ctx, e.cfg.Home, last); err != nil {
		return err
	}
	if _, err := api.ScrubLog.Insist(ctx, e.conn, api.None{}); err != nil {
		return err
	}
	_, err := eventlog.Append(ctx, e.conn, erased...)
	return errors.Join(failures, err)
}

// forget deletes a deleted session's subagents, and has the other services drop what they hold of it.
func (e *eraser) forget(ctx context.Context, id string) error {
	subagents, err := e.subagentsOf(ctx, id)
	if err != nil {
		return err
	}
	for _, subagent := range subagents {
		if _, err := e.remove(ctx, subagent); err != nil && !api.Is(err, api.NotFound) {
			return err
		}
	}
	for _, op := range []api.Op[api.SessionRef, api.None]{api.EraseIndex, api.EraseJobs, api.EraseCheckpoints} {
		if _, err := op.Call(ctx, e.conn, api.SessionRef{Session: id}); err != nil {
			return err
		}
	}
	return nil
}

func (e *eraser) subagentsOf(ctx context.Context, id string) (subagents []string, err error) {
	err = eventlog.Each(ctx, e.conn, api.Query{Session: id, Type: event.TypeSubagentStarted}, false, func(records []eventlog.Record) error {
		for _, r := range records {
			_, payload, _ := r.Decode() // the journal stores only events that decode
			subagents = append(subagents, payload.(*event.SubagentStarted).Subagent)
		}
		return nil
	})
	return subagents, err
}

// run takes up the deletions that a crash or a fault cut short, and applies the retention setting.
func (e *eraser) run(ctx context.Context) error {
	r := e.startRetention()
	for {
		if err := errors.Join(r.apply(ctx), e.erase(ctx)); err != nil && ctx.Err() == nil {
			e.cfg.Log.Warn("deletion not completed", "error", err)
		}
		if api.Sleep(ctx, eraseRetry) != nil {
			return nil
		}
	}
}
