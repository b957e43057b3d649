package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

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

// runCommandLine parses args and runs their command.
func runCommandLine(args []string) error {
	parser := newParser(args...)
	if len(args) > 1 && args[0] == completeWord {
		return printCompletions(parser.Model.Node, args[1:])
	}
	// The parser would replace each bad byte, and so write or run something else than what was typed.
	if i := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); i >= 0 {
		return fmt.Errorf("argument %d is not UTF-8; set the terminal to UTF-8, or save the script as UTF-8", i+1)
	}
	command, err := parser.Parse(args)
	if err != nil {
		parser.FatalIfErrorf(fmt.Errorf("%w (--help has examples)", err))
	}
	return command.Run()
}

// newParser takes the arguments that it is for. With none, it knows every command.
func newParser(args ...string) *kong.Kong {
	return kong.Must(grammarFor(args), kong.Name("muyu"), kong.Description("Muyu (木鱼): a local harness for coding agents."),
		kong.Help(helpWithExamples), kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{"version": "muyu " + version.Version},
		kong.BindSingletonProvider(config.Load), kong.BindSingletonProvider(interruptible))
}

// grammarFor leaves out the commands that args do not name. Reading all their tags would be nearly half of a command's start.
func grammarFor(args []string) any {
	all := reflect.TypeFor[commands]()
	if len(args) > 0 {
		if command, ok := findCommand(all, args[0]); ok {
			flag, _ := all.FieldByName("VersionFlag")
			return reflect.New(reflect.StructOf([]reflect.StructField{command, flag})).Interface()
		}
	}
	return &commands{}
}

func findCommand(among reflect.Type, name string) (reflect.StructField, bool) {
	for field := range among.Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); isCommand && strings.ToLower(field.Name) == name {
			return field, true
		}
		if _, embedded := field.Tag.Lookup("embed"); embedded {
			if command, ok := findCommand(field.Type, name); ok {
				return command, true
			}
		}
	}
	return reflect.StructField{}, false
}
