// Package turn follows a `muyu run` turn to its end: it shows the progress,
// puts approvals to the person, and stops the turn at Ctrl-C.
package turn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/live"
)

// windDown is how long a stopped turn gets to finish.
const windDown = 5 * time.Second

// Turn is the turn of Message, or with no Message the one that was resumed.
type Turn struct {
	Conn             *api.Conn
	Client           string
	Session, Message string
	After            int64 // the log's end before the turn was asked for
	JSON             bool
	Compacting       bool // a compaction was asked for, and no message

	asked, mine bool            // the log has shown the request; the turn under way is this one
	watch       func(api.Query) // adds a query's events to those that take gets
	planned     bool
	running     map[string]bool // the claimed calls, with those of subagents
	paused      error           // the outcome, once running is empty
	progress    *progress
	approvals   approvals
}

// Follow returns nil only if the turn finished with an answer. When ctx ends, it stops the turn.
func (t *Turn) Follow(ctx context.Context) error {
	var background sync.WaitGroup
	defer background.Wait()
	following, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	batches := make(chan []eventlog.Record)
	t.watch = func(q api.Query) {
		background.Go(func() {
			stop(eventlog.Each(following, t.Conn, q, true, func(records []eventlog.Record) error {
				select {
				case batches <- records:
				case <-following.Done():
				}
				return nil
			}))
		})
	}
	t.watch(api.Query{After: t.After, Session: t.Session})
	t.progress, t.running = newProgress(t.JSON), map[string]bool{}
	t.approvals = approvals{conn: t.Conn, progress: t.progress}
	var deltas <-chan live.Delta
	if t.progress.streaming {
		var unwatch func()
		deltas, unwatch = live.Watch(t.Conn, t.Session)
		defer unwatch()
	}

	for interrupt := ctx.Done(); ; {
		select {
		case records := <-batches:
			for _, r := range records {
				if over, err := t.take(following, r); over || err != nil {
					return outrank(ctx, err)
				}
			}
			if t.paused != nil && len(t.running) == 0 { // leaving sooner would end an on-demand stack, and them with it
				return outrank(ctx, t.paused)
			}
		case d := <-deltas:
			t.progress.delta(d)
		case line, open := <-t.approvals.typed:
			t.approvals.answerTyped(following, line, open)
		case <-interrupt:
			if interrupt = nil; t.paused != nil || !t.Conn.Connected() {
				return context.Cause(ctx)
			}
			defer time.AfterFunc(windDown, func() { stop(nil) }).Stop()
			_, _ = api.StopSession.Insist(following, t.Conn, api.StopRequest{Session: t.Session, Client: t.Client}) // leaving stops it too
		case <-following.Done():
			return outrank(ctx, context.Cause(following))
		}
	}
}

// outrank reports Ctrl-C instead of the failure that it caused.
func outrank(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// take reports whether the turn is over, and how.
func (t *Turn) take(ctx context.Context, r eventlog.Record) (over bool, err error) {
	e, payload, err := r.Decode()
	if err == nil && t.JSON && e.Session == t.Session {
		err = terminal.WriteJSON(os.Stdout, r)
	}
	if err != nil {
		return true, err
	}
	t.approvals.event(ctx, e.Session, payload, t.mine)
	switch p := payload.(type) {
	case *event.SubagentStarted:
		t.watchSubagent(p.Subagent, e.Seq)
	case *event.ToolStarted:
		t.running[p.Call] = true
	case *event.ToolFinished:
		delete(t.running, p.Call)
	}
	if e.Session != t.Session {
		return false, nil
	}
	t.progress.foreign = !t.mine
	t.progress.event(e, payload)
	switch p := payload.(type) {
	case *event.MessageQueued:
		t.asked = t.asked || p.Message == t.Message
	case *event.SessionResumed:
		if p.Client == t.Client {
			t.asked, t.mine = true, true
			return false, t.adopt(ctx)
		}
	case *event.ModelReplied:
		return t.Compacting && p.Summary && !t.mine, nil
	case *event.PlanProposed:
		t.planned = true
	case *event.SessionPaused:
		if t.asked || t.mine || t.Compacting {
			t.paused = fmt.Errorf("paused, because %s; `muyu run --session %s` goes on", whyPaused(p.Reason), t.Session)
		}
	case *event.SessionDeleted:
		return true, errors.New("the session was deleted")
	case *event.TurnStarted:
		t.mine = t.mine || p.Client == t.Client
	case *event.MessageDelivered:
		t.mine = t.mine || p.Message == t.Message
	case *event.MessageDeleted:
		if p.Message == t.Message {
			return true, errors.New("the message was deleted from the queue")
		}
	case *event.TurnInterrupted:
		if t.asked && !t.mine && !p.Release {
			return true, errors.New("the session was stopped before this message's turn came")
		}
	case *event.TurnFinished:
		if t.mine || t.Compacting || t.asked && p.Outcome == event.TurnFailed {
			return true, t.verdict(p)
		}
	}
	return false, nil
}

func (t *Turn) verdict(p *event.TurnFinished) error {
	switch {
	case !t.mine && !t.Compacting:
		return fmt.Errorf("the turn before this message failed: %s", p.Body.Error)
	case p.Outcome == event.TurnFailed:
		return fmt.Errorf("%s. Your message is kept: `muyu run --session %s` goes on with it", p.Body.Error, t.Session)
	case p.Outcome == event.TurnStopped:
		return errors.New("the turn was interrupted")
	case t.progress.lost != nil:
		return fmt.Errorf("%w; `muyu sessions export %s` has the answer", t.progress.lost, t.Session)
	case t.planned:
		t.progress.note("To carry this plan out: muyu run --session %s --approve-plan", t.Session)
	}
	return nil
}

func whyPaused(reason string) string {
	switch reason {
	case "repeating":
		return "the model keeps making the same calls and getting the same results"
	case "restart":
		return "Muyu was restarted"
	case "user":
		return "someone stopped the session"
	}
	return "the turn reached its " + reason
}

// watchSubagent follows just enough of a subagent to answer its approvals and wait for its calls.
func (t *Turn) watchSubagent(session string, after int64) {
	t.watch(api.Query{After: after, Session: session, Type: "approval.*,subagent.started,tool.started,tool.finished"})
}

// adopt takes over the subagents that a resumed turn has running, and the approvals that it was waiting for.
func (t *Turn) adopt(ctx context.Context) error {
	running := map[string]bool{}
	err := eventlog.Each(ctx, t.Conn, api.Query{Session: t.Session, Type: "subagent.started,turn.finished"}, false, func(records []eventlog.Record) error {
		for _, r := range records {
			_, payload, _ := r.Decode() // the journal stores only events that decode
			if p, ok := payload.(*event.SubagentStarted); ok {
				running[p.Subagent] = true
			} else {
				clear(running)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for subagent := range running {
		t.watchSubagent(subagent, t.After)
	}
	list, err := api.ListApprovals.Insist(ctx, t.Conn, api.None{})
	for _, p := range list.Approvals {
		if p.Session == t.Session || running[p.Session] {
			t.approvals.add(ctx, p)
		}
	}
	return err
}
