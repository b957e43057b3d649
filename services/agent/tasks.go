package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	checkEvery = 200 * time.Millisecond
	// A worker is gone once another incarnation has its name, or nobody has for this long.
	workerGrace = 30 * time.Second
	// A client gets this long to come back, for instance after the bus restarts.
	clientGrace = time.Second
)

// task does one action until ctx ends, or until it has something to report.
type task func(ctx context.Context) report

// report is a decision that cannot be refused.
type report func(*session.State) []event.Event

// reconcile starts the actions that are new, and cancels those that are no longer wanted.
func (d *driver) reconcile(ctx context.Context, next session.Actions) {
	wanted := map[string]task{}
	if next.Ask != nil {
		wanted["ask "+next.Ask.ID] = d.ask(*next.Ask)
	}
	if !next.Alarm.At.IsZero() {
		wanted[fmt.Sprint("alarm ", next.Alarm)] = alarm(next.Alarm)
	}
	for _, child := range next.Children {
		wanted[fmt.Sprint("child ", child)] = d.mind(child)
	}
	for _, call := range next.Vet {
		wanted["vet "+call.Call] = d.vet(call)
	}
	for _, call := range next.Offer {
		wanted["offer "+call.Call] = d.offer(call)
	}
	for _, w := range next.Watch {
		wanted[fmt.Sprint("watch ", w.Call, w.Cancel)] = d.watch(w)
	}
	for _, client := range next.Clients {
		wanted["attend "+client] = d.attend(client)
	}
	for key, cancel := range d.tasks {
		if wanted[key] == nil {
			cancel()
			delete(d.tasks, key)
		}
	}
	for key, run := range wanted {
		if d.tasks[key] == nil {
			d.start(ctx, key, run)
		}
	}
}

func (d *driver) start(ctx context.Context, key string, run task) {
	ctx, cancel := context.WithCancel(ctx)
	d.tasks[key] = cancel
	d.running.Go(func() {
		if r := run(ctx); r != nil && ctx.Err() == nil {
			select {
			case d.commands <- command{decide: func(s *session.State) ([]event.Event, error) { return r(s), nil }}:
			case <-ctx.Done():
			}
		}
	})
}

func alarm(at session.Alarm) task {
	return func(ctx context.Context) report {
		_ = api.Sleep(ctx, at.Left(time.Now())) // a cancelled task's report is dropped
		return func(s *session.State) []event.Event { return s.OutOfTime(at) }
	}
}

// absence times how long a peer has been missing from a bus that is itself there.
type absence struct{ since time.Time }

func (a *absence) exceeds(grace time.Duration, conn *api.Conn, err error) bool {
	switch {
	case !api.Is(err, api.Absent) || !conn.Connected():
		a.since = time.Time{}
		return false
	case a.since.IsZero():
		a.since = time.Now()
	}
	return time.Since(a.since) >= grace
}

func (d *driver) vet(call api.Call) task {
	return func(ctx context.Context) report {
		reply, err := api.RunHooks.Insist(ctx, d.conn, api.HookRequest{Call: call})
		if err != nil {
			reply = api.HookReply{Decision: event.HookDenies, Reason: err.Error()}
		}
		return func(s *session.State) []event.Event { return s.Vetted(call.Call, reply) }
	}
}

func (d *driver) offer(call api.Call) task {
	runner := d.state.Start.Runner
	if runner != "" { // this host's environment means nothing on that one
		call.Client = ""
	}
	return func(ctx context.Context) report {
		var away absence
		for {
			_, err := api.OfferCall.At(d.workers.address(call.Tool, runner)).Try(ctx, d.conn, call)
			if away.exceeds(workerGrace, d.conn, err) || api.Sleep(ctx, checkEvery) != nil {
				return func(s *session.State) []event.Event { return s.Unclaimed(call.Call, workerGrace) }
			}
		}
	}
}

func (d *driver) watch(w session.Watch) task {
	return func(ctx context.Context) report {
		var away absence
		var check api.Check
		if w.Cancel {
			check.Cancel = w.Call
		}
		for now := w.Cancel; now || api.Sleep(ctx, checkEvery) == nil; now = false {
			alive, err := api.CheckWorker.At(w.Worker).Try(ctx, d.conn, check)
			if away.exceeds(workerGrace, d.conn, err) || err == nil && alive.Incarnation != w.Incarnation {
				break
			}
		}
		return func(s *session.State) []event.Event { return s.Lost(w.Call) }
	}
}

func (d *driver) attend(client string) task {
	return func(ctx context.Context) report {
		var away absence
		for api.Sleep(ctx, checkEvery) == nil {
			if _, err := api.PingClient.At(client).Try(ctx, d.conn, api.None{}); away.exceeds(clientGrace, d.conn, err) {
				break
			}
		}
		return func(s *session.State) []event.Event { return s.Stop(client, "client_left") }
	}
}
