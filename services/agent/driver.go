package agent

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// An idle session stays in memory for linger, and only while it is among the last maxIdle to be used.
// It counts once more for each idleBytes of its events, up to half of all.
const linger, maxIdle, idleBytes = time.Minute, 16, 4 << 20

// driver is the one goroutine that holds a live session's state. It applies
// only events that come back from the log, its own included.
type driver struct {
	*agent
	state    *session.State
	records  chan batch
	commands chan command
	done     chan struct{}
	tasks    map[string]context.CancelFunc
	running  sync.WaitGroup
	size     int                            // of the events applied
	sent     struct{ thread, messages int } // what the adapter is thought to have
}

type batch struct {
	records  []eventlog.Record
	caughtUp bool
}

// decision turns the state as it stands into events. It runs in the driver.
type decision func(*session.State) ([]event.Event, error)

type command struct {
	decide decision
	reply  chan<- outcome // nil if nobody waits
}

type outcome struct {
	seq int64 // of the decision's first event, or of the session's last if it had none
	err error
}

// driver returns the session's driver, and starts one if there is none.
func (a *agent) driver(id string) *driver {
	a.mu.Lock()
	defer a.mu.Unlock()
	if d := a.drivers[id]; d != nil {
		return d
	}
	d := &driver{
		agent: a, state: session.New(id), records: make(chan batch, 1), commands: make(chan command),
		done: make(chan struct{}), tasks: map[string]context.CancelFunc{},
	}
	if a.ctx.Err() != nil {
		return d
	}
	a.drivers[id] = d
	a.group.Go(func() error {
		err := d.run(a.ctx)
		a.mu.Lock()
		delete(a.drivers, id)
		last := len(a.drivers) == 0
		a.mu.Unlock()
		close(d.done)
		if d.state = nil; last && a.ctx.Err() == nil {
			runtime.GC()         // it takes two collections to empty the encoders' pools
			debug.FreeOSMemory() // an idle process would take minutes to give the histories back
		}
		if err != nil && a.ctx.Err() == nil {
			return fmt.Errorf("session %s: %w", id, err)
		}
		return nil
	})
	return d
}

// decide has the session's driver store what f decides, and returns once that is applied.
func (a *agent) decide(id string, f decision) (int64, error) {
	if !event.ValidName(id) {
		return 0, api.Errorf(api.Invalid, `"session" must be %s`, event.NameRule)
	}
	reply := make(chan outcome, 1)
	for {
		d := a.driver(id)
		select {
		case d.commands <- command{f, reply}:
			o := <-reply
			return o.seq, o.err
		case <-d.done:
		case <-a.ctx.Done():
			return 0, api.Errorf(api.Unavailable, "the agent is stopping")
		}
	}
}

// run returns when ctx ends, or when the session has been idle for a while.
func (d *driver) run(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer d.running.Wait()
	defer cancel(nil)
	d.running.Go(func() { cancel(d.follow(ctx)) })
	for loaded := false; !loaded; {
		var err error
		if loaded, err = d.await(ctx); err != nil {
			return err
		}
	}
	for {
		next, err := d.next(ctx)
		if err != nil {
			return err
		}
		if len(next.Append) > 0 {
			switch _, err := d.commit(ctx, next.Append); {
			case err == nil:
				continue
			case ctx.Err() != nil || api.Is(err, api.Stale):
				return err
			case !api.Is(err, api.Conflict): // a conflict is a claim that came first, and is on its way here
				d.cfg.Log.Error("the session cannot go on until it is stopped", "session", d.state.ID, "error", err)
			}
		}
		d.reconcile(ctx, next)
		if stay, err := d.wait(ctx, next.Idle()); !stay || err != nil {
			return err
		}
	}
}

// wait takes the next events or command. It reports false if the session is to leave memory instead.
func (d *driver) wait(ctx context.Context, idle bool) (bool, error) {
	var lingered <-chan time.Time
	var crowded chan int32
	weight := int32(min(1+d.size/idleBytes, maxIdle/2))
	if idle {
		defer d.idle.Add(-weight)
		lingered, crowded = time.After(linger), d.crowded
		d.makeRoom(d.idle.Add(weight) - maxIdle)
	}
	select {
	case b := <-d.records:
		d.apply(b)
		return true, nil
	case c := <-d.commands:
		return true, d.obey(ctx, c)
	case <-lingered:
	case crowded <- weight:
	case <-ctx.Done():
	}
	return false, context.Cause(ctx)
}

// makeRoom has idle sessions leave. A channel serves first whoever has waited longest.
func (a *agent) makeRoom(excess int32) {
	for excess > 0 {
		select {
		case weight := <-a.crowded:
			excess -= weight
		default:
			return
		}
	}
}

func (d *driver) follow(ctx context.Context) error {
	q := api.Query{Session: d.state.ID}
	if isFoldersOwn(q.Session) { // it grows for ever, and no model reads its results
		q.Bare = event.TypeToolFinished
	}
	f, err := eventlog.Follow(d.conn, q)
	if err != nil {
		return err
	}
	defer f.Close()
	for {
		records, err := f.Next(ctx)
		if err != nil {
			return err
		}
		select {
		case d.records <- batch{records, f.CaughtUp()}:
		case <-ctx.Done():
			return nil
		}
	}
}

// await applies the next batch, and reports whether that was the log's last.
func (d *driver) await(ctx context.Context) (bool, error) {
	select {
	case b := <-d.records:
		d.apply(b)
		return b.caughtUp, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

func (d *driver) apply(b batch) {
	for _, r := range b.records {
		e, payload, _ := r.Decode() // the journal stores only events that decode
		d.state.Apply(e, payload)
		d.size += len(r)
	}
}

func (d *driver) next(ctx context.Context) (session.Actions, error) {
	now := d.cfg.Now()
	facts := session.Facts{Run: d.cfg.Run, MaxRepeats: now.Budget.MaxRepeats, Hooked: now.Hooks.Cover}
	err := d.index.ViewAt(ctx, d.state.RulesSeq, func(x *index, _ int64) {
		if d.state.Start != nil {
			facts.Rules = x.Rules[d.state.Start.Project]
		}
	})
	return d.state.Next(facts), err
}

// obey returns only the errors that the driver cannot outlive.
func (d *driver) obey(ctx context.Context, c command) error {
	o := outcome{seq: d.state.Seq}
	var events []event.Event
	if events, o.err = c.decide(d.state); len(events) > 0 {
		o.seq, o.err = d.commit(ctx, events)
	}
	if ctx.Err() != nil {
		o.err = api.Errorf(api.Unavailable, "the agent is stopping")
	}
	if c.reply != nil {
		c.reply <- o
	}
	if api.Is(o.err, api.Stale) {
		return o.err
	}
	return nil
}

// commit stores events, and applies the log up to them. It returns the seq of the first.
func (d *driver) commit(ctx context.Context, events []event.Event) (int64, error) {
	reply, err := api.AppendEvents.Insist(ctx, d.conn, api.AppendRequest{Events: events, Epoch: d.epoch})
	if err != nil {
		return 0, err
	}
	for i, place := range reply.Events {
		for events[i].Session == d.state.ID && d.state.Seq < place.Seq {
			if _, err := d.await(ctx); err != nil {
				return 0, err
			}
		}
	}
	return reply.Events[0].Seq, nil
}
