// Package fish runs the wooden fish: it keeps the ledger up to date, strikes
// for the work that it sees, and serves the fish's operations and tools.
package fish

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/tools/merit"
	"github.com/muyu-harness/muyu/services/tools/oracle"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/home"
)

// Fish is the service.
type Fish struct {
	conn   *api.Conn
	log    *slog.Logger
	ledger *eventlog.Projection[*merit.Ledger]
	past   int64         // the log's end at start-up: events up to it are replayed in silence
	opened chan struct{} // the ringer has a new batch

	mu     sync.Mutex
	ringer *ringer
}

// Serve handles the fish's operations. They answer once Run is called.
func Serve(conn *api.Conn, dir home.Dir, log *slog.Logger) *Fish {
	f := &Fish{conn: conn, log: log, opened: make(chan struct{}, 1), ringer: newRinger()}
	f.ledger = eventlog.Project(conn, dir, eventlog.Fold[*merit.Ledger]{
		Name: "ledger", Version: merit.Version(time.Local), Types: merit.Types(), Bare: merit.BareTypes(),
		New: func() *merit.Ledger { return merit.New(time.Local) }, Apply: f.apply,
	})
	f.handle()
	return f
}

// Run follows the log until ctx ends.
func (f *Fish) Run(ctx context.Context) error {
	head, err := api.ReadHead.Insist(ctx, f.conn, api.None{})
	if ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}
	f.past = head.Seq
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return f.ledger.Run(ctx) })
	f.keepRinging(ctx)
	return group.Wait()
}

// apply folds every event, and tells of those that are happening now.
func (f *Fish) apply(ledger *merit.Ledger, e event.Event, payload any) {
	news := ledger.Apply(e, payload)
	if e.Seq <= f.past {
		return
	}
	switch p := payload.(type) {
	case *event.FishStruck:
		f.signal(api.StrikeSignal, describeStrike(ledger, e.ID, p))
	case *event.OracleCast:
		if oracle.Readable(p.Tosses) {
			f.signal(api.OracleSignal, oracle.Read(e.ID, e.Session, *p))
		}
	}
	for _, achievement := range news.Earned {
		f.signal(api.AchievementSignal, achievement)
	}
	if news.Night != nil {
		f.signal(api.NightSignal, news.Night)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ringer.hear(time.Now(), news.Cue, e, ledger.Settings) {
		select {
		case f.opened <- struct{}{}:
		default:
		}
	}
}

func (f *Fish) signal(name string, payload any) {
	f.conn.Publish(&nats.Msg{Subject: api.FishSignals + name, Data: event.JSON(payload)})
}

func describeStrike(ledger *merit.Ledger, id string, p *event.FishStruck) api.Strike {
	today, total := ledger.Merit(time.Now())
	return api.Strike{ID: id, Category: p.Category, Times: p.Times, Sounds: p.Sounds, Reason: p.Body.Reason, Today: today, Total: total}
}

// keepRinging stores the automatic strikes as they fall due. One that cannot be
// stored now, or is pending when ctx ends, is dropped: it is only a sound.
func (f *Fish) keepRinging(ctx context.Context) {
	var due <-chan time.Time
	for {
		select {
		case <-f.opened:
		case <-due:
		case <-ctx.Done():
			return
		}
		f.mu.Lock()
		strikes, next := f.ringer.ring(time.Now())
		f.mu.Unlock()
		if due = nil; !next.IsZero() {
			due = time.After(time.Until(next))
		}
		if len(strikes) == 0 {
			continue
		}
		if _, err := api.AppendEvents.Try(ctx, f.conn, api.AppendRequest{Events: strikes}); err != nil {
			f.log.Debug("strike dropped", "error", err)
		}
	}
}
