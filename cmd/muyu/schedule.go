package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

type scheduleCommands struct {
	List   scheduleListCommand   `cmd:"" default:"withargs" help:"List the schedules. This is the default."`
	Add    scheduleAddCommand    `cmd:"" help:"Run a prompt or a command at set times."`
	Show   scheduleShowCommand   `cmd:"" help:"Show a schedule's next times and past runs."`
	Run    scheduleRunCommand    `cmd:"" help:"Run a schedule now, and wait for the outcome."`
	Pause  schedulePauseCommand  `cmd:"" help:"Pause a schedule."`
	Resume scheduleResumeCommand `cmd:"" help:"Resume a schedule."`
	Remove scheduleRemoveCommand `cmd:"" help:"Remove a schedule."`
}

type scheduleAddCommand struct {
	Name    string    `arg:""`
	Cron    string    `arg:"" help:"Such as \"30 9 * * mon-fri\", @daily or \"@every 10m\"."`
	Prompt  []string  `arg:"" optional:"" help:"The task for the model."`
	Command string    `placeholder:"SCRIPT" help:"Run this in the shell, instead of a prompt."`
	Zone    string    `placeholder:"NAME" help:"Such as Asia/Shanghai. The default is this machine's."`
	Cwd     string    `placeholder:"PATH" help:"Work in this folder instead of the current one."`
	Terms   taskFlags `embed:""`
}

func (a scheduleAddCommand) Run(ctx context.Context, cfg config.Config) error {
	cwd, err := localFolder(a.Cwd)
	if err != nil {
		return err
	}
	spec := event.Schedule{Cron: a.Cron, Zone: a.Zone, Command: a.Command, Task: a.Terms.task(a.Prompt, cwd)}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if _, err := api.SetSchedule.Call(ctx, c.Conn, api.ScheduleRequest{Name: a.Name, Replace: a.Terms.Replace, Schedule: spec}); err != nil {
			return err
		}
		return c.showSchedule(ctx, a.Name)
	})
}

type scheduleListCommand listFlags

func (l scheduleListCommand) Run(ctx context.Context, cfg config.Config) error {
	return printList(ctx, cfg, listFlags(l), "schedule", api.ListSchedules, func(list api.ScheduleList) (rows [][]string, firing bool) {
		rows = [][]string{{"NAME", "WHEN", "NEXT", "LAST", "DOES"}}
		for _, s := range list.Schedules {
			noteClock(s)
			rows = append(rows, []string{s.Name, terminal.Line(s.Cron+" "+s.Zone, 60), nextTimes(s)[0], lastOutcome(s.Runs), terminal.Line(scheduledWork(s), 60)})
		}
		return rows, list.Firing
	})
}

type (
	scheduleShowCommand   named
	scheduleRunCommand    named
	schedulePauseCommand  named
	scheduleResumeCommand named
	scheduleRemoveCommand named
)

func (n scheduleShowCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error { return c.showSchedule(ctx, n.Name) })
}

// Run exits with 0 only for a run that is done.
func (n scheduleRunCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		fired, err := api.RunSchedule.Call(ctx, c.Conn, api.NameRef(n))
		if err != nil {
			return err
		}
		var run api.Run
		q := api.Query{After: fired.Seq - 1, Type: "schedule.*,approval.requested,session.paused"}
		err = eventlog.Until(ctx, c.Conn, q, func(e event.Event, payload any) bool {
			switch p := payload.(type) {
			case *event.ScheduleFired:
				if e.Seq == fired.Seq {
					run.Firing = p.Firing
				}
			case *event.ApprovalRequested:
				if e.Session == run.Session {
					fmt.Fprintln(os.Stderr, "It waits for you; see `muyu approvals`.")
				}
			case *event.SessionPaused:
				if e.Session == run.Session {
					run.Status, run.Code = api.Paused, p.Reason
				}
			case *event.ScheduleFinished:
				if p.Name == n.Name {
					run.Outcome, run.Code, run.Exit, run.Error = p.Outcome, p.Code, p.Exit, p.Body.Error
				}
			case *event.ScheduleRemoved:
				return p.Name == n.Name
			}
			return run.Outcome != "" || run.Status != ""
		})
		if err != nil {
			return err
		}
		if fmt.Println(cmp.Or(runOutcome(run), "removed"), terminal.Line(run.Session+run.Error, 300)); run.Outcome != event.TurnDone {
			return exitCode(1)
		}
		return nil
	})
}

func (n schedulePauseCommand) Run(ctx context.Context, cfg config.Config) error {
	return callQuietly(ctx, cfg, api.PauseSchedule, api.PauseRequest{Name: n.Name, Paused: true})
}

func (n scheduleResumeCommand) Run(ctx context.Context, cfg config.Config) error {
	return callQuietly(ctx, cfg, api.PauseSchedule, api.PauseRequest{Name: n.Name})
}

func (n scheduleRemoveCommand) Run(ctx context.Context, cfg config.Config) error {
	return callQuietly(ctx, cfg, api.RemoveSchedule, api.NameRef(n))
}

func (c *client) showSchedule(ctx context.Context, name string) error {
	list, err := api.ListSchedules.Call(ctx, c.Conn, api.None{})
	i := slices.IndexFunc(list.Schedules, func(s api.Schedule) bool { return s.Name == name })
	if i < 0 {
		return cmp.Or(err, fmt.Errorf("there is no schedule %q; see `muyu schedule`", name))
	}
	defer noteDormant(list.Firing)
	s := list.Schedules[i]
	defer noteClock(s)
	fmt.Print(terminal.Text(fmt.Sprintf("When:   %s\nFolder: %s\nDoes:   %s\nNext:   %s\n",
		strings.TrimSpace(s.Cron+" "+s.Zone), s.Cwd, scheduledWork(s), strings.Join(nextTimes(s), "\n        "))))
	return printRuns(s.Runs)
}

func scheduledWork(s api.Schedule) string { return cmp.Or(s.Prompt, "$ "+s.Command) }

// nextTimes are in the schedule's own zone.
func nextTimes(s api.Schedule) (times []string) {
	for _, t := range s.Next {
		text := t.Format("Mon 2006-01-02 15:04:05 -07:00")
		if t.Before(time.Now()) {
			text += " (owed)"
		}
		times = append(times, text)
	}
	if len(times) == 0 {
		return []string{"paused"}
	}
	return times
}

func noteClock(s api.Schedule) {
	if !s.Ahead.IsZero() {
		fmt.Fprintf(os.Stderr, "Note: the clock was set back from %s; %s goes on as listed.\n", s.Ahead.Local().Format(time.DateTime), s.Name)
	}
}
