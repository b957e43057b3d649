package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/muyu-harness/muyu/services/adapter"
	"github.com/muyu-harness/muyu/services/agent"
	"github.com/muyu-harness/muyu/services/bus"
	"github.com/muyu-harness/muyu/services/runner"
	"github.com/muyu-harness/muyu/services/tools"
	"github.com/muyu-harness/muyu/services/ui"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
)

// predecessorWait is how long a service waits for one of its name that is still stopping.
const predecessorWait = 4 * time.Second

type serveCommand struct {
	Service string `arg:"" enum:"bus,adapter,agent,runner,tools,ui" help:"One of: ${enum}."`
	Name    string `help:"Run a further runner or tools process under this name; see docs/scaling.md."`
	Parent  int    `placeholder:"PID" help:"Stop when this process is no longer the parent."`
}

func (s serveCommand) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	supervised := os.Getenv(home.RunVariable) != ""
	go func() { // it ends with the process
		s.awaitOrphaned(supervised)
		cancel()
	}()
	err := s.serve(ctx)
	if ctx.Err() != nil {
		return nil
	}
	if err != nil && supervised {
		fmt.Println(err) // the supervisor passes it on
	}
	return err
}

// awaitOrphaned returns when whoever supervises this process is gone.
func (s serveCommand) awaitOrphaned(supervised bool) {
	if supervised {
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	for s.Parent == 0 || os.Getppid() == s.Parent {
		time.Sleep(500 * time.Millisecond)
	}
}

func (s serveCommand) serve(ctx context.Context) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	switch cfg.Name = s.Name; {
	case s.Name != "" && (s.Service != "runner" && s.Service != "tools" || !event.ValidName(api.Instance(s.Service, s.Name))):
		return errors.New("only a runner or tools process takes --name, of up to 57 ASCII letters, digits, - or _")
	case s.Name == "" && cfg.Bus.Join:
		return errors.New("bus.join is set, so only a runner or tools process with --name can run here")
	case s.Name != "" && os.Getenv(config.PortVariable("runner")) == "":
		cfg.Ports.Runner = 0 // the stack's own runner may be on this host
	}
	instance := api.Instance(s.Service, s.Name)
	release, err := cfg.Home.Lock(ctx, instance, predecessorWait)
	if err != nil {
		return err
	}
	defer release()
	cfg.Log = cfg.Log.With("service", instance, "pid", os.Getpid())
	return map[string]func(context.Context, config.Config) error{
		"bus": bus.Run, "adapter": adapter.Run, "agent": agent.Run, "runner": runner.Run, "tools": tools.Run, "ui": ui.Run,
	}[s.Service](ctx, cfg)
}
