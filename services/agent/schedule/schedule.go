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

// State is one schedule.
type State struct {
	firing.History
	Spec   event.Schedule `json:"spec"`
	Paused bool           `json:"paused,omitempty"`
	// Since is the moment up to which all its times are dealt with.
	Since time.Time `json:"since"`
}

// Book holds the schedules by name.
type Book map[string]State

// Apply folds in an event.
func (b Book) Apply(e event.Event, payload any) {
	change := func(name string, f func(*State)) {
		if s, known := b[name]; known {
			f(&s)
			b[name] = s
		}
	}
	switch p := payload.(type) {
	case *event.ScheduleSet:
		s := b[p.Name]
		s.Name, s.Seq, s.Spec, s.Since = p.Name, e.Seq, p.Body, e.Time
		b[p.Name] = s
	case *event.SchedulePaused:
		change(p.Name, func(s *State) { s.Seq, s.Paused, s.Since = e.Seq, p.Paused, e.Time })
	case *event.ScheduleFired:
		change(p.Name, func(s *State) {
			if s.Begin(e, p.Firing); p.Through.After(s.Since) {
				s.Since = p.Through
			}
		})
	case *event.ScheduleFinished:
		change(p.Name, func(s *State) { s.End(e, event.RunEnd(*p)) })
	case *event.ScheduleRemoved:
		delete(b, p.Name)
	}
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

// Due returns the firing that is owed at now, if there is one. It must wait for a run that is open.
func (s State) Due(now time.Time) (event.ScheduleFired, bool) {
	next := s.Next(now, 1)
	if len(next) == 0 || next[0].After(now) {
		return event.ScheduleFired{}, false
	}
	return event.ScheduleFired{Name: s.Name, Due: next[0].UTC(), Through: now.UTC()}, true
}

// Misdated reports whether the clock was more than a day ahead at the last
// firing. Waiting for it to get there again could silence the schedule for years.
func (s State) Misdated(now time.Time) bool { return !s.Paused && s.Since.Sub(now) > day }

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
	return api.Schedule{Name: s.Name, Schedule: s.Spec, Paused: s.Paused, Next: s.Next(now, 3), Runs: s.Runs}
}
