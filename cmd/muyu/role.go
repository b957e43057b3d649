package main

import (
	"os"
	"runtime"
	"slices"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/services/runner"
)

// role is what a process does, and so how much of the machine it takes.
type role struct {
	// cores is the most that it uses. Each costs memory and wake-ups, and only the runner's searches and scans gain from many.
	cores    int
	lasting  bool // it is not over in a moment
	homeless bool // it does not know the home
	run      func() error
}

func roleOf(args []string) role {
	r := role{cores: 2, lasting: true, run: func() error { return runCommandLine(args) }}
	name := "up"
	if len(args) > 1 && args[0] == "serve" {
		name = args[1]
	} else if len(args) > 0 {
		name = args[0]
	}
	switch name {
	case "runner":
		r.cores = runtime.NumCPU()
	case "bus":
		r.cores = 4
	case "agent", "tools", supervisor.Name, "run":
		r.cores = 1
	case "adapter", "ui", "keeper", "up", "--no-open", "app", "demo", "on", "mcp":
	default:
		r.lasting = slices.Contains(args, "--follow") || slices.Contains(args, "-f")
	}
	// Muyu's own children take no options, and the parser would cost each of them time and memory.
	switch {
	case slices.Equal(args, []string{"keeper"}):
		r.run, r.homeless = runner.Keep, true
	case slices.Equal(args, []string{supervisor.Name}):
		r.run = func() error { return supervisor.RunOnDemand(interruptible()) }
	case slices.Equal(args, []string{"serve", name}) && slices.Contains(supervisor.Services(), name):
		r.run = func() error { return serveCommand{Service: name}.Run(interruptible()) }
	}
	return r
}

// useCores leaves a GOMAXPROCS of the user's own in charge.
func useCores(most int) {
	if os.Getenv("GOMAXPROCS") == "" && most < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(most)
	}
}
