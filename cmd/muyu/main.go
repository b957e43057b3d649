// Command muyu is the whole of Muyu: the command line, the supervisor, and each of the six services.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/services/runner"
	"github.com/muyu-harness/muyu/shared/config"
)

// commands is the command line. A command's Run may take a context.Context,
// which ends at Ctrl-C, and a config.Config.
type commands struct {
	Up     upCommand     `cmd:"" default:"withargs" help:"Start Muyu and open the dashboard. This is the default."`
	Run    runCommand    `cmd:"" help:"Run one task in the current folder."`
	Demo   demoCommand   `cmd:"" help:"Take a short scripted tour. It needs no key."`
	Open   openCommand   `cmd:"" help:"Open a signed-in dashboard tab."`
	Status statusCommand `cmd:"" help:"Show which services are running."`
	Token  tokenCommand  `cmd:"" help:"Print a token for scripts."`
	Events eventsCommand `cmd:"" help:"Print events as JSON lines."`
	Tool   toolCommand   `cmd:"" help:"Call one tool yourself, in the current folder."`

	Models     modelCommands      `embed:""`
	Scripts    scriptCommands     `embed:""`
	Automation automationCommands `embed:""`
	Setup      setupCommands      `embed:""`
	Sessions   sessionCommands    `embed:""`
	Trust      trustCommands      `embed:""`
	Jobs       jobCommands        `embed:""`
	Undo       undoCommands       `embed:""`
	Web        webCommands        `embed:""`
	Fish       fishCommands       `embed:""`

	Serve serveCommand `cmd:"" help:"Run one of the six services."`
}

// exitCode is an error that has been reported already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

const exitInterrupted exitCode = 130

func main() {
	err := dispatch()
	code, reported := errors.AsType[exitCode](err)
	switch {
	case err == nil:
	case reported:
		os.Exit(int(code))
	default:
		fmt.Fprintln(os.Stderr, "muyu:", terminal.Text(err.Error()))
		os.Exit(1)
	}
}

func dispatch() error {
	// A keeper has no settings and no options, and a command may be waiting for it.
	if len(os.Args) == 2 && os.Args[1] == "keeper" {
		return runner.Keep()
	}
	return kong.Parse(&commands{}, kong.Name("muyu"), kong.Description("Muyu (木鱼): a local harness for coding agents."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindSingletonProvider(config.Load), kong.BindSingletonProvider(interruptible)).Run()
}

// interruptible ends, with exitInterrupted as its cause, at the first signal. A second one kills the process.
func interruptible() context.Context {
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancelCause(context.Background())
	context.AfterFunc(signalled, func() {
		stop()
		cancel(exitInterrupted)
	})
	return ctx
}
