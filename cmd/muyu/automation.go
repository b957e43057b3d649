package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type automationCommands struct {
	Schedule scheduleCommands `cmd:"" help:"Run prompts and commands at set times."`
	Rule     ruleCommands     `cmd:"" help:"Send a prompt when an event or a job's output matches."`
}

// taskFlags are the terms on which a schedule or a rule runs.
type taskFlags struct {
	Preset     string     `placeholder:"NAME" help:"Set each session up from this preset."`
	Mode       event.Mode `placeholder:"M" help:"plan, ask, auto or full."`
	Model      string     `placeholder:"NAME" help:"The sessions' model."`
	MaxSteps   int        `placeholder:"N" help:"Pause a run after this many requests to the model."`
	MaxSeconds int        `placeholder:"N" help:"Pause a run, or kill a command, after this long."`
	MaxUSD     float64    `name:"max-usd" placeholder:"N" help:"Pause a run once it has cost this much."`
	Replace    bool       `help:"Replace one of the same name."`
}

func (f taskFlags) task(prompt []string, cwd string) event.Task {
	return event.Task{
		Prompt: strings.Join(prompt, " "), Cwd: cwd, Preset: f.Preset, Mode: f.Mode, Model: f.Model,
		Budget: event.Budget{Steps: f.MaxSteps, Seconds: f.MaxSeconds, USD: f.MaxUSD},
	}
}

// named is the argument of a command about one schedule or rule.
type named struct {
	Name string `arg:""`
}

func callQuietly[Req any](ctx context.Context, cfg config.Config, op api.Op[Req, api.Done], req Req) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		_, err := op.Call(ctx, c.Conn, req)
		return err
	})
}

type listFlags struct {
	JSON bool `help:"Print JSON."`
}

// printList prints the schedules or the rules. The first row of their table is its heading.
func printList[List any](ctx context.Context, cfg config.Config, f listFlags, kind string, op api.Op[api.None, List], table func(List) ([][]string, bool)) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := op.Call(ctx, c.Conn, api.None{})
		if err != nil || f.JSON {
			return printUnless(err, list)
		}
		rows, firing := table(list)
		if len(rows) == 1 {
			fmt.Printf("There is no %s; see `muyu %[1]s add --help`.\n", kind)
			return nil
		}
		defer noteDormant(firing)
		return printRows(rows)
	})
}

func noteDormant(firing bool) {
	if !firing {
		fmt.Fprintln(os.Stderr, "Note: schedules and rules fire only while `muyu up` runs.")
	}
}

func printRuns(runs []api.Run) error {
	table := terminal.NewTable(os.Stdout)
	if len(runs) > 0 {
		fmt.Fprintln(table, "\nSTARTED\tOUTCOME\tSESSION")
	}
	for _, run := range runs {
		fmt.Fprintf(table, "%s\t%s\t%s\n", run.Started.Local().Format(time.DateTime), runOutcome(run), terminal.Line(run.Session+run.Error, 300))
	}
	return table.Flush()
}

func lastOutcome(runs []api.Run) string {
	if len(runs) == 0 {
		return "-"
	}
	return runOutcome(runs[0])
}

func runOutcome(run api.Run) string {
	word := cmp.Or(string(run.Outcome), string(run.Status))
	if run.Exit != nil && *run.Exit != 0 {
		word += fmt.Sprintf(" (exit %d)", *run.Exit)
	} else if run.Code != "" {
		word += " (" + terminal.Line(run.Code, 40) + ")"
	}
	if run.Skipped > 0 {
		word += fmt.Sprintf(", %d skipped", run.Skipped)
	}
	return word
}
