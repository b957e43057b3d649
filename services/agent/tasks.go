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
	// An adapter that stays away is asked this many times, each for a few seconds.
	adapterAttempts = 6
)

// task does one action until ctx ends, or until it has something to report.
type task func(ctx context.Context) report

// report is a decision that cannot be refused.
type report func(*session.State) []event.Event

// reconcile starts the actions that are new, and cancels those that are no longer wanted.
func (d *driver) reconcile(ctx context.Context, next session.Actions) {
	wanted := map[string]task{}
	if next.Ask != nil {
		wanted["ask "+next.Ask.ID] = d.ask(*next.Ask, d.sent)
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
		if r := run(ctx); ctx.Err() == nil {
			select {
			case d.commands <- command{decide: func(s *session.State) ([]event.Event, error) { return r(s), nil }}:
			case <-ctx.Done():
			}
		}
	})
}

func (d *driver) ask(ask session.Ask, from int) task {
	return func(ctx context.Context) report {
		if ask.Wait > 0 && api.Sleep(ctx, ask.Wait) != nil {
			return nil
		}
		ref := api.QuestionRef{Session: d.state.ID, ID: ask.ID}
		answer, err := d.question(ctx, ref, ask, from)
		if ctx.Err() != nil && d.ctx.Err() == nil {
			_, _ = api.CancelModel.Try(d.ctx, d.conn, ref) // at worst the reply is made and never read
		}
		if err != nil {
			answer = api.Answer{Failed: &event.ModelFailed{Code: "adapter", Attempt: ask.Attempt}, Error: err.Error()}
			if api.Is(err, api.Absent) && ask.Attempt < adapterAttempts {
				answer.Failed.RetryMS = 1
			}
		}
		return func(s *session.State) []event.Event {
			d.sent = len(ask.Messages)
			return s.Answered(ask.ID, answer)
		}
	}
}

// question sends only the messages that the adapter lacks.
func (d *driver) question(ctx context.Context, ref api.QuestionRef, ask session.Ask, from int) (api.Answer, error) {
	for {
		q := api.Question{QuestionRef: ref, Model: ask.Model, Attempt: ask.Attempt, From: from, Messages: ask.Messages[from:]}
		if from == 0 {
			q.Tools = ask.Tools
		}
		answer, err := api.AskModel.Call(ctx, d.conn, q)
		switch {
		case answer.Resend:
			from = 0
		case !api.Is(err, api.Unavailable) || api.Sleep(ctx, checkEvery) != nil:
			return answer, err
		}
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

func (d *driver) offer(call api.Call) task {
	return func(ctx context.Context) report {
		var away absence
		for {
			_, err := api.OfferCall.At(call.Tool).Try(ctx, d.conn, call)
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
