package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type jobCommands struct {
	Jobs struct {
		List  jobListCommand  `cmd:"" default:"withargs" help:"List the running jobs of all sessions. This is the default."`
		Read  jobReadCommand  `cmd:"" help:"Print a job's output since you last read it."`
		Write jobWriteCommand `cmd:"" help:"Send a line to a job, and print its answer."`
		Kill  jobKillCommand  `cmd:"" help:"Kill a job and all that it started."`
	} `cmd:"" help:"List, read, write to and kill jobs."`
}

type jobListCommand struct {
	All     bool   `help:"Also list jobs that ended lately."`
	Session string `help:"Only this session's jobs." placeholder:"ID"`
	JSON    bool   `help:"Print JSON."`
}

func (l jobListCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := api.ListJobs.Call(ctx, c.Conn, api.JobQuery{Session: l.Session, All: l.All})
		switch {
		case err != nil:
			return err
		case l.JSON:
			return printJSON(list)
		case len(list.Jobs) == 0:
			fmt.Println("No job is running.")
			return nil
		}
		table := terminal.NewTable(os.Stdout)
		fmt.Fprintln(table, "JOB\tSTATE\tTIME\tFOLDER\tCOMMAND")
		for _, j := range list.Jobs {
			state, end := string(j.Outcome), j.Ended
			if j.Outcome == "" {
				state, end = "running", time.Now()
			} else if j.Exit != nil {
				state = fmt.Sprint("exit ", *j.Exit)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", j.Job, state, end.Sub(j.Started).Round(time.Second), terminal.Line(j.Cwd, 60), terminal.Line(j.Command, 100))
		}
		return table.Flush()
	})
}

type jobReadCommand struct {
	Job     string  `arg:""`
	Until   string  `help:"Wait until the output matches this regular expression." placeholder:"REGEX"`
	Timeout float64 `help:"Wait this long for the match, or else for the job to end." placeholder:"SECONDS"`
	Offset  *int64  `help:"Read from this byte of the output on." placeholder:"N"`
}

func (r jobReadCommand) Run(ctx context.Context, cfg config.Config) error {
	return callJob(ctx, cfg, map[string]any{"action": "read", "session_id": r.Job, "until": r.Until, "timeout_s": r.Timeout, "offset": r.Offset})
}

type jobWriteCommand struct {
	Job  string `arg:""`
	Line string `arg:""`
}

func (w jobWriteCommand) Run(ctx context.Context, cfg config.Config) error {
	return callJob(ctx, cfg, map[string]any{"action": "write", "session_id": w.Job, "input": w.Line + "\n"})
}

type jobKillCommand struct {
	Job string `arg:""`
}

func (k jobKillCommand) Run(ctx context.Context, cfg config.Config) error {
	return callJob(ctx, cfg, map[string]any{"action": "kill", "session_id": k.Job})
}

// callJob fails if the call does, or if a pattern that was waited for did not appear.
func callJob(ctx context.Context, cfg config.Config, args map[string]any) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		result, err := c.callTool(ctx, "job", args)
		if err != nil {
			return err
		}
		if result.Outcome != event.OK {
			return errors.New(result.Output)
		}
		fmt.Println(terminal.Text(result.Output))
		var data struct{ Matched *bool }
		if json.Unmarshal(result.Data, &data) == nil && data.Matched != nil && !*data.Matched {
			return exitCode(1)
		}
		return nil
	})
}
