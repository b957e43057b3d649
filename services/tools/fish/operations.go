package fish

import (
	"cmp"
	"context"
	"time"

	"github.com/muyu-harness/muyu/services/tools/merit"
	"github.com/muyu-harness/muyu/services/tools/oracle"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// recentCasts is how many casts the fish's state has.
const recentCasts = 10

func (f *Fish) handle() {
	api.ReadFish.Handle(f.conn, func(ctx context.Context, _ api.None) (api.FishState, error) {
		return view(ctx, f, state)
	})
	api.ReadFishSettings.Handle(f.conn, func(ctx context.Context, _ api.None) (api.FishSettings, error) {
		return view(ctx, f, settings)
	})
	api.ListCasts.Handle(f.conn, func(ctx context.Context, _ api.None) (api.CastList, error) {
		return view(ctx, f, func(l *merit.Ledger) api.CastList { return api.CastList{Casts: l.LastCasts(merit.KeptCasts)} })
	})
	api.ReadLedger.Handle(f.conn, func(ctx context.Context, req api.LedgerRequest) (report api.LedgerReport, refused error) {
		err := f.ledger.View(ctx, func(l *merit.Ledger, _ int64) { report, refused = l.Report(req, time.Now()) })
		return report, cmp.Or(err, refused)
	})
	api.StrikeFish.Handle(f.conn, func(ctx context.Context, req api.StrikeRequest) (api.Strike, error) {
		return f.strike(ctx, cmp.Or(req.ID, event.NewID()), "", event.StrikeManual, req)
	})
	api.CastOracle.Handle(f.conn, func(ctx context.Context, req api.CastRequest) (api.Cast, error) {
		return f.cast(ctx, event.NewID(), "", req)
	})
	api.ConfigureFish.Handle(f.conn, func(ctx context.Context, changes api.FishChanges) (api.FishSettings, error) {
		if changes == (api.FishChanges{}) {
			return view(ctx, f, settings)
		}
		return change(ctx, f, event.FishConfigured(changes), settings)
	})
	api.ResetLedger.Handle(f.conn, func(ctx context.Context, _ api.ResetRequest) (api.FishState, error) {
		return change(ctx, f, event.LedgerCleared{}, state)
	})
}

func settings(l *merit.Ledger) api.FishSettings { return l.Settings }

func state(l *merit.Ledger) api.FishState {
	return api.FishState{Config: l.Settings, Summary: l.Summary(time.Now()), Casts: l.LastCasts(recentCasts), Night: l.Night}
}

// view reads from a ledger that has every event stored so far.
func view[T any](ctx context.Context, f *Fish, read func(*merit.Ledger) T) (result T, err error) {
	err = f.ledger.View(ctx, func(l *merit.Ledger, _ int64) { result = read(l) })
	return result, err
}

// change stores an event, and then reads from the ledger.
func change[T any](ctx context.Context, f *Fish, payload any, read func(*merit.Ledger) T) (result T, err error) {
	if _, err := eventlog.Append(ctx, f.conn, event.New(event.NewID(), "", payload)); err != nil {
		return result, err
	}
	return view(ctx, f, read)
}

// strike takes a valid request. For an id that is already stored, it returns that strike.
func (f *Fish) strike(ctx context.Context, id, session string, category event.StrikeCategory, req api.StrikeRequest) (api.Strike, error) {
	current, err := view(ctx, f, settings)
	if err != nil {
		return api.Strike{}, err
	}
	struck := &event.FishStruck{Category: category, Times: *cmp.Or(req.Times, new(1))}
	struck.Body.Reason = req.Reason
	if current.Enabled && !req.Silent {
		f.mu.Lock()
		struck.Sounds = f.ringer.allow(time.Now(), struck.Times)
		f.mu.Unlock()
	}
	stored, err := eventlog.Append(ctx, f.conn, event.New(id, session, *struck))
	if err != nil {
		return api.Strike{}, err
	}
	if existing := stored[0].Existing; existing != nil {
		payload, _ := existing.Payload() // nil, and so refused, if it does not decode
		if struck, _ = payload.(*event.FishStruck); struck == nil {
			return api.Strike{}, api.Errorf(api.Conflict, `"id" is already the id of a %s event; choose another`, existing.Type)
		}
	}
	return view(ctx, f, func(l *merit.Ledger) api.Strike { return describeStrike(l, id, struck) })
}

// cast takes a valid request.
func (f *Fish) cast(ctx context.Context, id, session string, req api.CastRequest) (api.Cast, error) {
	cast := event.OracleCast{Coins: req.Coins, At: time.Now().Truncate(time.Second)}
	cast.Body.Question = req.Question
	if req.At != "" {
		_ = cast.At.UnmarshalText([]byte(req.At)) // checked by Validate
	}
	if req.Coins == nil && req.Lines == "" {
		cast.Coins = oracle.Toss()
	}
	cast.Tosses = oracle.Sums(cast.Coins)
	for _, digit := range req.Lines {
		cast.Tosses = append(cast.Tosses, int(digit-'0'))
	}
	// Once the ledger answers, Run knows where the past ends, and this cast will be signalled.
	if _, err := view(ctx, f, settings); err != nil {
		return api.Cast{}, err
	}
	if _, err := eventlog.Append(ctx, f.conn, event.New(id, session, cast)); err != nil {
		return api.Cast{}, err
	}
	return oracle.Read(id, session, cast), nil
}
