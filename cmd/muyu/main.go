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
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/version"
)

// commands is the command line. A command's Run may take a context.Context,
// which ends at Ctrl-C, and a config.Config.
type commands struct {
	Up     upCommand     `cmd:"" group:"Start:" default:"withargs" help:"Start Muyu and open the dashboard. This is the default."`
	App    appCommand    `cmd:"" group:"Start:" help:"Open the dashboard as a desktop window."`
	Open   openCommand   `cmd:"" group:"Start:" help:"Open a signed-in dashboard tab."`
	Demo   demoCommand   `cmd:"" group:"Start:" help:"Take a short scripted tour. It needs no key."`
	Models modelCommands `embed:"" group:"Start:"`

	Run      runCommand      `cmd:"" group:"Work:" help:"Run one task in the current folder."`
	Undo     undoCommands    `embed:"" group:"Work:"`
	Sessions sessionCommands `embed:"" group:"Work:"`
	Jobs     jobCommands     `embed:"" group:"Work:"`
	Trust    trustCommands   `embed:"" group:"Work:"`

	Tool toolCommand  `cmd:"" group:"Tools:" help:"Call one tool yourself, in the current folder."`
	Web  webCommands  `embed:"" group:"Tools:"`
	Fish fishCommands `embed:"" group:"Tools:"`

	Automation automationCommands `embed:"" group:"Script:"`
	Events     eventsCommand      `cmd:"" group:"Script:" help:"Print events as JSON lines."`
	Scripts    scriptCommands     `embed:"" group:"Script:"`
	Token      tokenCommand       `cmd:"" group:"Script:" help:"Print a token for scripts."`

	Setup setupCommands `embed:"" group:"Extend:"`

	Status     statusCommand     `cmd:"" group:"Maintain:" help:"Show which services are running."`
	Doctor     doctorCommand     `cmd:"" group:"Maintain:" help:"Check this machine, and give the remedy for each fault."`
	Backup     backupCommand     `cmd:"" group:"Maintain:" help:"Copy Muyu's home into a zip file, even while it runs."`
	Restore    restoreCommand    `cmd:"" group:"Maintain:" help:"Go back to a backup, and keep what it replaces."`
	Service    serviceCommand    `cmd:"" group:"Maintain:" help:"Keep Muyu running in the background, for schedules."`
	Serve      serveCommand      `cmd:"" group:"Maintain:" help:"Run one of the six services."`
	Completion completionCommand `cmd:"" group:"Maintain:" help:"Print a shell's script for completing commands."`
	Version    versionCommand    `cmd:"" group:"Maintain:" help:"Print the version."`

	System      systemCommands   `embed:""`
	VersionFlag kong.VersionFlag `name:"version" hidden:""`
}

// exitCode is an error that has been reported already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

const exitInterrupted exitCode = 130

func main() {
	role := roleOf(os.Args[1:])
	useCores(role.cores)
	paceHeap(role.lasting)
	if !role.homeless {
		offerStacks()
	}
	err := role.run()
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

// runCommandLine parses args and runs their command.
func runCommandLine(args []string) error {
	parser := newParser()
	if len(args) > 1 && args[0] == completeWord {
		return printCompletions(parser.Model.Node, args[1:])
	}
	command, err := parser.Parse(args)
	if err != nil {
		parser.FatalIfErrorf(fmt.Errorf("%w (--help has examples)", err))
	}
	return command.Run()
}

func newParser() *kong.Kong {
	return kong.Must(&commands{}, kong.Name("muyu"), kong.Description("Muyu (木鱼): a local harness for coding agents."),
		kong.Help(helpWithExamples), kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{"version": "muyu " + version.Version},
		kong.BindSingletonProvider(config.Load), kong.BindSingletonProvider(interruptible))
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
