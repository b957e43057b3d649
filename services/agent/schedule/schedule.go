// Package schedule says when schedules are due. It is pure: the state is a
// fold of events, and the time is passed in.
package schedule

import (
	"fmt"
	"time"

	"github.com/muyu-harness/muyu/services/agent/firing"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	maxSkipped = 10_000
	// skew is how far the journal's clock may be ahead of the agent's.
	skew = time.Minute
)

// State is one schedule.
type State struct {
	firing.History
	Spec   event.Schedule `json:"spec"`
	Paused bool           `json:"paused,omitempty"`
	// Since is the moment up to which all its times are dealt with, and Fired the one up to which they have had a run.
	Since time.Time `json:"since"`
	Fired time.Time `json:"fired,omitzero"`
	Ahead time.Time `json:"ahead,omitzero"` // see [api.Schedule]
}

// Book holds the schedules by name.
type Book map[string]State

// Apply folds in an event.
func (b Book) Apply(e event.Event, payload any) {
	switch p := payload.(type) {
	case *event.ScheduleSet:
		s := b[p.Name]
		if s.Spec.Cron != p.Body.Cron || s.Spec.Zone != p.Body.Zone {
			s.Fired = time.Time{}
		}
		s.Name, s.Seq, s.Spec, s.Since = p.Name, e.Seq, p.Body, later(e.Time, s.Fired)
		b[p.Name] = s
	case *event.SchedulePaused:
		firing.Amend(b, p.Name, func(s *State) { s.Seq, s.Paused, s.Since = e.Seq, p.Paused, later(e.Time, s.Fired) })
	case *event.ScheduleRewound:
		firing.Amend(b, p.Name, func(s *State) {
			if s.Seq, s.Since, s.Ahead = e.Seq, p.To, p.From; s.Fired.After(p.To) {
				s.Fired = time.Time{}
			}
		})
	case *event.ScheduleFired:
		firing.Amend(b, p.Name, func(s *State) {
			s.Begin(e, api.Run{Firing: p.Firing, Skipped: p.Skipped})
			s.Since, s.Fired, s.Ahead = later(s.Since, p.Through), later(s.Fired, p.Through), time.Time{}
		})
	case *event.ScheduleFinished:
		firing.Amend(b, p.Name, func(s *State) { s.End(e, event.RunEnd(*p)) })
	case *event.ScheduleRemoved:
		delete(b, p.Name)
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Next lists up to n coming times. Those that were missed count as one, the first of them.
func (s State) Next(now time.Time, n int) (next []time.Time) {
	times, err := Parse(s.Spec.Cron, s.Spec.Zone)
	for after := s.Since; err == nil && !s.Paused && len(next) < n; {
		if after = times.Next(after); after.IsZero() {
			break
		}
		if next = append(next, after); after.Before(now) {
			after = now
		}
	}
	return next
}

// Owed reports whether a time has passed that has had no run.
func (s State) Owed(now time.Time) bool {
	next := s.Next(now, 1)
	return len(next) > 0 && !next[0].After(now)
}

// Firing is the one run for all the times that are owed.
func (s State) Firing(now time.Time) event.ScheduleFired {
	times, _ := Parse(s.Spec.Cron, s.Spec.Zone) // or nothing would be owed
	fired := event.ScheduleFired{Name: s.Name, Due: times.Next(s.Since).UTC(), Through: now.UTC()}
	for at := times.Next(fired.Due); !at.IsZero() && !at.After(now) && fired.Skipped < maxSkipped; at = times.Next(at) {
		fired.Skipped++
	}
	return fired
}

// Rewind answers a clock that was set back. Times of day that have had their run do not come again,
// unless the clock was over a day ahead: waiting for it could then silence the schedule for years.
func (s State) Rewind(now time.Time) (event.ScheduleRewound, bool) {
	to := now.UTC()
	if times, _ := Parse(s.Spec.Cron, s.Spec.Zone); !times.isInterval() && s.Fired.Sub(now) <= day {
		to = later(to, s.Fired)
	}
	return event.ScheduleRewound{Name: s.Name, From: s.Since, To: to}, !s.Paused && s.Since.Sub(to) > skew
}

// Place is where the next run goes. A prompt gets a session of its own, and a schedule's commands share one.
func (s State) Place() (session, id string) {
	id = fmt.Sprint(event.SchedulePrefix, s.Seq)
	if s.Spec.Command == "" {
		return id, id
	}
	return event.SchedulePrefix + event.ProjectID(s.Name+"\x00"+s.Spec.Cwd), id
}

// Show is the schedule as lists have it.
func (s State) Show(now time.Time) api.Schedule {
	if s.Since.Sub(now) > skew {
		s.Ahead = later(s.Ahead, s.Since)
	}
	return api.Schedule{Name: s.Name, Schedule: s.Spec, Paused: s.Paused, Next: s.Next(now, 3), Runs: s.Runs, Ahead: s.Ahead}
}
