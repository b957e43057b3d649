package agent

import (
	"context"
	"time"

	"github.com/muyu-harness/muyu/services/agent/schedule"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// clockEvery bounds a wait, since timers notice neither a change of the clock nor the machine's sleep.
const clockEvery = 15 * time.Second

type schedules struct{ roster[schedule.State] }

func (d *schedules) serve() {
	api.ListSchedules.Handle(d.conn, func(ctx context.Context, _ api.None) (api.ScheduleList, error) {
		list := api.ScheduleList{Firing: d.cfg.Home.Lasting(), Schedules: []api.Schedule{}}
		all, err := d.all(ctx)
		for _, s := range all {
			s.Runs = d.withStatus(ctx, s.History)
			list.Schedules = append(list.Schedules, s.Show(time.Now()))
		}
		return list, err
	})
	api.SetSchedule.Handle(d.conn, d.set)
	api.PauseSchedule.Handle(d.conn, func(ctx context.Context, req api.PauseRequest) (api.Done, error) {
		return d.amend(ctx, req.Name, func(s schedule.State) (api.Done, error) {
			if s.Paused == req.Paused {
				return api.Done{Seq: s.Seq}, nil
			}
			return d.record(s.Follow("paused", event.SchedulePaused(req)))
		})
	})
	api.RemoveSchedule.Handle(d.conn, func(ctx context.Context, ref api.NameRef) (api.Done, error) {
		return d.amend(ctx, ref.Name, func(s schedule.State) (api.Done, error) {
			return d.record(s.Follow("removed", event.ScheduleRemoved(ref)))
		})
	})
	api.RunSchedule.Handle(d.conn, func(ctx context.Context, ref api.NameRef) (api.Done, error) {
		return d.amend(ctx, ref.Name, func(s schedule.State) (api.Done, error) {
			if run, open := s.Open(); open {
				return api.Done{}, api.Errorf(api.Conflict, "the last run of %s has not ended; wait for session %s, or stop it", s.Name, run.Session)
			}
			return d.run(ctx, s, event.ScheduleFired{Name: s.Name})
		})
	})
}

func (d *schedules) set(ctx context.Context, req api.ScheduleRequest) (api.Schedule, error) {
	if _, err := schedule.Parse(req.Cron, req.Zone); err != nil {
		return api.Schedule{}, api.Errorf(api.Invalid, "%v", err)
	}
	start, err := d.setUp(ctx, req.Task, req.Command != "")
	if err != nil {
		return api.Schedule{}, err
	}
	req.Cwd = start.Body.Cwd
	if _, err := d.define(ctx, req.Name, req.Replace, event.ScheduleSet{Name: req.Name, Body: req.Schedule}); err != nil {
		return api.Schedule{}, err
	}
	s, err := d.find(ctx, req.Name)
	return s.Show(time.Now()), err
}

// keep drives a schedule for as long as it has something to do.
func (d *schedules) keep(ctx context.Context, name string) error {
	for {
		s, err := d.find(ctx, name)
		if err != nil {
			return err
		}
		now := time.Now()
		run, open := s.Open()
		rewound, setBack := s.Rewind(now)
		switch next := s.Next(now, 1); {
		case open:
			err = d.finish(ctx, s, run)
		case len(next) == 0:
			return nil
		case setBack:
			_, err = d.record(s.Follow("rewound", rewound))
		case next[0].After(now):
			err = api.Sleep(ctx, min(next[0].Sub(now), clockEvery))
		case !d.cfg.Home.Lasting():
			err = d.awaitLasting(ctx)
		default:
			_, err = d.run(ctx, s, s.Firing(now))
		}
		if err != nil {
			return err
		}
	}
}

func (d *schedules) run(ctx context.Context, s schedule.State, fired event.ScheduleFired) (api.Done, error) {
	l := launch{
		History: s.History, Task: s.Spec.Task, command: s.Spec.Command, title: s.Name + " (schedule)",
		finished: func(end event.RunEnd) any { return event.ScheduleFinished(end) },
		fired: func(f event.Firing) any {
			fired.Firing = f
			return fired
		},
	}
	l.session, l.id = s.Place()
	return d.fire(ctx, l)
}

func (d *schedules) finish(ctx context.Context, s schedule.State, run api.Run) error {
	end, err := d.conclude(ctx, s.Name, run, func() bool { return s.Owed(time.Now()) })
	if err == nil {
		_, err = d.record(s.Follow("finished", event.ScheduleFinished(end)))
	}
	return err
}
