package agent

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/agent/rule"
	"github.com/muyu-harness/muyu/services/agent/schedule"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	// maxAutomated is the most schedules, and the most rules.
	maxAutomated = 200
	// glanceEvery paces the waits for what the log does not announce.
	glanceEvery = time.Second
)

// automated is the schedules and rules, as the log has them.
type automated struct {
	Schedules schedule.Book `json:"schedules"`
	Rules     rule.Book     `json:"rules"`
}

const automatedTypes = "schedule.*,rule.*"

func newAutomated() automated { return automated{schedule.Book{}, rule.Book{}} }

func (x automated) apply(e event.Event, payload any) {
	x.Schedules.Apply(e, payload)
	x.Rules.Apply(e, payload)
}

// roster gives each schedule, or each rule, a goroutine that alone writes its
// events. A person's change stops that goroutine first, and then starts another.
type roster[S any] struct {
	*agent
	kind  string
	book  func(*index) map[string]S
	drive func(ctx context.Context, name string) error

	changing sync.Mutex
	stops    map[string]func()
}

// serveAutomation starts nothing if there are no schedules or rules.
func (a *agent) serveAutomation() {
	s := &schedules{roster[schedule.State]{agent: a, kind: "schedule", book: func(x *index) map[string]schedule.State { return x.Automation.Schedules }}}
	r := &rules{roster[rule.State]{agent: a, kind: "rule", book: func(x *index) map[string]rule.State { return x.Automation.Rules }}}
	s.open(s.keep)
	r.open(r.keep)
	s.serve()
	r.serve()
}

func (r *roster[S]) open(drive func(context.Context, string) error) {
	r.drive, r.stops = drive, map[string]func(){}
	_ = r.index.ViewAt(r.ctx, 0, func(x *index, _ int64) { // recovery has brought it up to date
		for name := range r.book(x) {
			r.start(name)
		}
	})
}

func (r *roster[S]) start(name string) {
	ctx, cancel := context.WithCancel(r.ctx)
	stopped := make(chan struct{})
	r.stops[name] = func() {
		cancel()
		<-stopped
	}
	r.group.Go(func() error {
		defer close(stopped)
		for {
			err := r.drive(ctx, name)
			if err == nil || ctx.Err() != nil {
				return nil
			}
			r.cfg.Log.Warn("held up", r.kind, name, "error", err)
			if api.Sleep(ctx, 5*glanceEvery) != nil {
				return nil
			}
		}
	})
}

func (r *roster[S]) find(ctx context.Context, name string) (s S, err error) {
	known := false
	if err = r.index.View(ctx, func(x *index, _ int64) { s, known = r.book(x)[name] }); err == nil && !known {
		err = api.Errorf(api.NotFound, "there is no %s %q; see `muyu %[1]s`", r.kind, name)
	}
	return s, err
}

// all is in the order of names.
func (r *roster[S]) all(ctx context.Context) (all []S, err error) {
	err = r.index.View(ctx, func(x *index, _ int64) {
		for _, name := range slices.Sorted(maps.Keys(r.book(x))) {
			all = append(all, r.book(x)[name])
		}
	})
	return all, err
}

// halted calls change while nothing else acts for the name.
func (r *roster[S]) halted(name string, change func() (api.Done, error)) (api.Done, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	if stop := r.stops[name]; stop != nil {
		stop()
		delete(r.stops, name)
	}
	done, err := change()
	if _, absent := r.find(r.ctx, name); absent == nil {
		r.start(name)
	}
	return done, err
}

// define stores the event that adds or replaces one.
func (r *roster[S]) define(ctx context.Context, name string, replace bool, payload any) (api.Done, error) {
	return r.halted(name, func() (api.Done, error) {
		switch _, err := r.find(ctx, name); {
		case err == nil && !replace:
			return api.Done{}, api.Errorf(api.Conflict, "there is a %s %q already; replace it, or choose another name", r.kind, name)
		case err != nil && len(r.stops) >= maxAutomated:
			return api.Done{}, api.Errorf(api.TooLarge, "there are %d %ss already; remove one first", maxAutomated, r.kind)
		}
		return r.record(event.New(event.NewID(), "", payload))
	})
}

// amend calls change with one that exists.
func (r *roster[S]) amend(ctx context.Context, name string, change func(S) (api.Done, error)) (api.Done, error) {
	return r.halted(name, func() (api.Done, error) {
		s, err := r.find(ctx, name)
		if err != nil {
			return api.Done{}, err
		}
		return change(s)
	})
}

// record cannot be cancelled short of the agent's end, so nothing is stored behind the back of whoever comes next.
func (a *agent) record(events ...event.Event) (api.Done, error) {
	reply, err := api.AppendEvents.Insist(a.ctx, a.conn, api.AppendRequest{Events: events, Epoch: a.epoch})
	if err != nil {
		return api.Done{}, err
	}
	return api.Done{Seq: reply.Events[0].Seq}, nil
}

// awaitLasting holds a firing back in a stack that would end under it.
func (a *agent) awaitLasting(ctx context.Context) error {
	for !a.cfg.Home.Lasting() {
		if err := api.Sleep(ctx, glanceEvery); err != nil {
			return err
		}
	}
	return nil
}
