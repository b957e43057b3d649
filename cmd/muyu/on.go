package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/subscriber"
)

type scriptCommands struct {
	On          onCommand          `cmd:"" help:"Run a command for each event, and never miss one."`
	Subscribers subscribersCommand `cmd:"" help:"List the named subscribers, with their lag and last error."`
	Wait        waitCommand        `cmd:"" help:"Wait until a session has nothing more to do."`
	Env         envCommand         `cmd:"" help:"Print the addresses and a read token, for scripts."`
}

type onCommand struct {
	Types   string   `arg:"" help:"Types of event, such as 'turn.finished,approval.*'."`
	Command []string `arg:"" help:"After --, the command. It gets the event as one JSON line on its standard input."`
	Name    string   `required:"" help:"The name under which Muyu keeps the position."`
	After   *int64   `placeholder:"SEQ" help:"Where a new name starts. The default is the log's end."`
	Session string   `placeholder:"ID" help:"Only this session."`
}

// Run outlasts the stack: it goes on when one is started again.
func (o onCommand) Run(ctx context.Context, cfg config.Config) error {
	if _, err := exec.LookPath(o.Command[0]); err != nil {
		return err
	}
	return withClient(ctx, cfg, func(_ context.Context, c *client) error {
		return subscriber.Run(ctx, c.Conn, cfg.Home, subscriber.Subscription{
			Name: o.Name, Type: o.Types, Session: o.Session, After: o.After, Handle: o.handle,
			Started: func(cursor int64) { fmt.Fprintf(os.Stderr, "%s follows from event %d.\n", o.Name, cursor+1) },
		})
	})
}

func (o onCommand) handle(ctx context.Context, r eventlog.Record) error {
	cmd := exec.CommandContext(ctx, o.Command[0], o.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(slices.Clip(r), '\n')), os.Stdout, os.Stderr
	cmd.WaitDelay = time.Second // for a child of its own that holds the input open
	err := cmd.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	if err = fmt.Errorf("event %d: %w", r.Seq(), keeper.ExplainStart(cmd, err)); ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "%s: %v; trying again\n", o.Name, err)
	}
	return err
}

type subscribersCommand struct {
	Remove string `placeholder:"NAME" help:"Forget this subscriber's position."`
	JSON   bool   `help:"Print JSON."`
}

func (s subscribersCommand) Run(ctx context.Context, cfg config.Config) error {
	if s.Remove != "" {
		return subscriber.Remove(ctx, cfg.Home, s.Remove)
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := subscriber.List(ctx, c.Conn, cfg.Home)
		if err != nil || s.JSON {
			return printUnless(err, api.SubscriberList{Subscribers: list})
		}
		rows := [][]string{{"NAME", "STATE", "LAG", "TYPES", "LAST ERROR"}}
		for _, sub := range list {
			state := "stopped"
			if sub.Running {
				state = map[bool]string{false: "running", true: "failing"}[sub.Failing]
			}
			if !sub.ErrorAt.IsZero() {
				sub.Error = sub.ErrorAt.Local().Format(time.DateTime) + " " + sub.Error
			}
			rows = append(rows, []string{sub.Name, state, fmt.Sprint(sub.Lag), sub.Type, sub.Error})
		}
		return printRows(rows)
	})
}
