package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

//go:embed demo.jsonl
var tour []byte

type demoCommand struct {
	Open bool `help:"Show the tour in the dashboard too, and keep that open until Ctrl-C."`
}

// Run plays the tour on a stack of its own, so it touches neither the user's log nor their files.
func (d demoCommand) Run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "muyu-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	script, workspace := filepath.Join(dir, "tour.jsonl"), filepath.Join(dir, "temple")
	for _, name := range config.ProviderVariables() {
		err = errors.Join(err, os.Unsetenv(name))
	}
	err = errors.Join(err, os.WriteFile(script, tour, 0o600), os.Mkdir(workspace, 0o700),
		os.Setenv("MUYU_HOME", filepath.Join(dir, "home")), os.Setenv(config.ScriptVariable, script))
	if err != nil {
		return err
	}
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	fmt.Printf("This tour is SCRIPTED: no model is involved. The tools are real, and work in\n%s, which is removed afterwards.\n\n", workspace)
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if d.Open {
			if err := c.openDashboard(ctx, false); err != nil {
				return err
			}
		}
		c.cwd = workspace
		if err := (runCommand{Mode: event.Full}).send(ctx, c, "Show me around."); err != nil || !d.Open {
			return err
		}
		fmt.Fprintln(os.Stderr, "Ctrl-C ends the tour.")
		<-ctx.Done()
		return nil
	})
}
