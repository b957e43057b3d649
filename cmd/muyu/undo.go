package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type undoCommands struct {
	Diff diffCommand `cmd:"" help:"Show what this folder's latest session changed."`
	Undo undoCommand `cmd:"" help:"Reverse one step of this folder's latest session, and keep all other changes."`
	Redo redoCommand `cmd:"" help:"Bring back a step that was undone."`
}

// stepFlags name a step of a session.
type stepFlags struct {
	Step    *int   `placeholder:"N" help:"The session's Nth tool call. 'muyu diff --steps' lists those that changed files."`
	Session string `placeholder:"ID" help:"Another session than this folder's latest."`
	JSON    bool   `help:"Print the reply as JSON."`
}

// with calls use with the session and the step, which is 0 if none was named.
func (f stepFlags) with(ctx context.Context, cfg config.Config, use func(ctx context.Context, c *client, session string, step int) error) error {
	var step int
	if f.Step != nil {
		if step = *f.Step; step < 1 {
			return errors.New("--step counts from 1")
		}
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if f.Session != "" {
			return use(ctx, c, f.Session, step)
		}
		// An archived one counts, or else archiving would turn undo on an older session's work.
		latest, err := c.latestSessions(ctx, func(api.Summary) bool { return true })
		if err != nil {
			return err
		}
		if len(latest) == 0 {
			return fmt.Errorf("%s has no session; go to the folder that Muyu worked in, or give --session", c.cwd)
		}
		err = use(ctx, c, latest[0].Session, step)
		if api.Is(err, api.NotFound) && len(latest) > 1 {
			return fmt.Errorf("%w (for this folder's previous session, add --session %s)", err, latest[1].Session)
		}
		return err
	})
}

type redoCommand struct {
	stepFlags
	DryRun bool `help:"Show what would change, and change nothing. Exits with 1 on a conflict."`
}

type undoCommand struct {
	redoCommand
	Job bool `help:"With --step, also reverse what changed between calls while its job ran, your own edits included."`
}

func (u undoCommand) Run(ctx context.Context, cfg config.Config) error {
	return u.run(ctx, cfg, api.UndoStep, "undo", "Undid")
}

func (r redoCommand) Run(ctx context.Context, cfg config.Config) error {
	return undoCommand{redoCommand: r}.run(ctx, cfg, api.RedoStep, "redo", "Redid")
}

func (u undoCommand) run(ctx context.Context, cfg config.Config, op api.Op[api.UndoRequest, api.UndoReply], verb, did string) error {
	return u.with(ctx, cfg, func(ctx context.Context, c *client, session string, step int) error {
		reply, err := op.Call(ctx, c.Conn, api.UndoRequest{Session: session, Step: step, DryRun: u.DryRun, Job: u.Job})
		switch {
		case api.Is(err, api.Unavailable) && !u.DryRun:
			return fmt.Errorf("%w; if the %s had begun, it is finished by itself: look at `muyu diff --steps` before you repeat it", err, verb)
		case err != nil:
			return err
		case u.JSON:
			err = printJSON(reply)
		case u.DryRun:
			printUndo(reply, "Would "+verb, true)
		default:
			printUndo(reply, did, false)
		}
		if err == nil && len(reply.Conflicts) > 0 {
			return exitCode(1)
		}
		return err
	})
}

func printUndo(reply api.UndoReply, did string, patches bool) {
	if len(reply.Conflicts) > 0 {
		fmt.Printf("Step %d (%s) conflicts with later changes:\n", reply.Step.Step, reply.Step.Tool)
		for _, c := range reply.Conflicts {
			fmt.Printf("  %s: %s\n", showPath(c.Path), terminal.Text(c.Reason))
		}
		return
	}
	fmt.Printf("%s step %d (%s):\n", did, reply.Step.Step, reply.Step.Tool)
	for _, f := range reply.Files {
		fmt.Println(" ", describeFile(f))
	}
	if reply.More > 0 {
		fmt.Printf("  and %d more\n", reply.More)
	} else if len(reply.Files) == 0 {
		fmt.Println("  no file needs to change")
	}
	for _, f := range reply.Files {
		if patches {
			_ = printPatch(f) // a preview, like the lines around it
		}
	}
	printCaveats(os.Stdout, reply.Step)
}
