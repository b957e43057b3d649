package agent

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const (
	expireEvery = time.Hour
	daySeconds  = 24 * 60 * 60
)

// retention deletes the sessions that have been unused for sessions.keep_days.
type retention struct {
	*agent
	diary            *eventlog.Projection[*diary] // nil if all is kept
	started, applied time.Time
}

func (a *agent) startRetention() *retention {
	r := &retention{agent: a, started: time.Now()}
	if a.cfg.Sessions.KeepDays > 0 {
		r.diary = eventlog.Project(a.conn, a.cfg.Home, diaryFold())
		a.group.Go(func() error { return r.diary.Run(a.ctx) })
	}
	return r
}

// apply expires sessions if that is due.
func (r *retention) apply(ctx context.Context) error {
	if r.diary == nil || time.Since(r.applied) <= expireEvery {
		return nil
	}
	now, days := cautiousTime(r.started, time.Now(), time.Since(r.started)), r.cfg.Sessions.KeepDays
	var seq int64
	err := r.diary.View(ctx, func(d *diary, _ int64) { seq = d.lastOlderThan(days, r.started, now) })
	if err == nil {
		err = r.expire(ctx, seq, now.AddDate(0, 0, -days))
	}
	if err == nil {
		r.applied = time.Now()
	}
	return err
}

// cautiousTime is the time by the clock or by the time that has elapsed, whichever
// is earlier, so that a clock which jumps ahead makes no session old.
func cautiousTime(started, now time.Time, elapsed time.Duration) time.Time {
	return slices.MinFunc([]time.Time{now.UTC(), started.UTC().Add(elapsed)}, time.Time.Compare)
}

// expire deletes the sessions that are not archived, and in which nothing has happened after seq, or since the cutoff.
func (r *retention) expire(ctx context.Context, seq int64, cutoff time.Time) error {
	list, err := api.ListSessions.Call(ctx, r.conn, api.ListRequest{Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	running, err := api.ListJobs.Call(ctx, r.conn, api.JobQuery{})
	if err != nil {
		return err
	}
	for _, listed := range list.Sessions {
		if listed.Seq > seq || slices.ContainsFunc(running.Jobs, func(j api.Job) bool { return j.Session == listed.Session }) {
			continue
		}
		_, err := r.decide(listed.Session, func(s *session.State) ([]event.Event, error) {
			if s.Start == nil || s.Seq > seq || !s.UnusedSince(cutoff) {
				return nil, nil
			}
			return []event.Event{s.Remove()}, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// diary has the last event of each day of use, in the log's order.
type diary struct {
	Days []entry `json:"days"`
}

type entry struct {
	Seq  int64 `json:"seq"`
	Unix int64 `json:"unix"`
}

func diaryFold() eventlog.Fold[*diary] {
	types := []string{"session.*", "turn.*", event.TypeToolFinished}
	return eventlog.Fold[*diary]{Name: "diary", Version: 1, Types: types, Bare: types, New: func() *diary { return &diary{} }, Apply: (*diary).apply}
}

func (d *diary) apply(e event.Event, _ any) {
	if last := len(d.Days) - 1; last >= 0 && d.Days[last].Unix/daySeconds == e.Time.Unix()/daySeconds {
		d.Days = d.Days[:last]
	}
	d.Days = append(d.Days, entry{e.Seq, e.Time.Unix()})
}

// lastOlderThan returns the seq up to which the log is surely that old, or 0. Nothing
// tells a clock that was put ahead from a long absence, so an age leaves out its
// longest pause. The time since this process started was seen to pass, and counts whole.
func (d *diary) lastOlderThan(days int, started, now time.Time) int64 {
	later, longest := min(started.Unix(), now.Unix()), int64(0)
	for _, e := range slices.Backward(d.Days) {
		at := min(e.Unix, later) // what is dated after its successor had a clock that has since been put right
		later, longest = at, max(longest, later-at)
		if now.Unix()-at-longest >= int64(days)*daySeconds {
			return e.Seq
		}
	}
	return 0
}
