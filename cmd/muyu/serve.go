package main

import (
	"context"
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
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// predecessorWait is how long a service waits for one of its name that is still stopping.
const predecessorWait = 4 * time.Second

type serveCommand struct {
	Name   string `arg:"" enum:"bus,adapter,agent,runner,tools,ui" help:"One of: ${enum}."`
	Parent int    `placeholder:"PID" help:"Stop when this process is no longer the parent."`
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
	release, err := cfg.Home.Lock(ctx, s.Name, predecessorWait)
	if err != nil {
		return err
	}
	defer release()
	cfg.Log = cfg.Log.With("service", s.Name, "pid", os.Getpid())
	return map[string]func(context.Context, config.Config) error{
		"bus": bus.Run, "adapter": adapter.Run, "agent": agent.Run, "runner": runner.Run, "tools": tools.Run, "ui": ui.Run,
	}[s.Name](ctx, cfg)
}
