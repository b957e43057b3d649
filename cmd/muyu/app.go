package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/muyu-harness/muyu/services/adapter/login/browser"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type appCommand struct{}

func (appCommand) Run(ctx context.Context, cfg config.Config) error {
	return upCommand{show: openWindow}.Run(ctx, cfg)
}

// openWindow uses the browser's usual profile, so the window shares its sign-in and choices with the tabs.
func openWindow(ctx context.Context, c *client) error {
	command := c.cfg.Login.Browser
	if len(command) == 0 {
		program, err := browser.Find()
		if err != nil {
			fmt.Fprintf(os.Stderr, "Muyu %v for a window, so it opens a tab; login.browser in config.toml can name one.\n", err)
			return c.openDashboard(ctx, false)
		}
		command = []string{program}
	}
	if err := c.openDashboard(ctx, true); err != nil {
		return err
	}
	link, err := api.CreateSignIn.Call(ctx, c.Conn, api.None{})
	if err != nil {
		return err
	}
	args := slices.Concat(command[1:], []string{"--no-first-run", "--no-default-browser-check", "--app=" + link.URL})
	if err := c.startDetached(exec.Command(command[0], args...)); err != nil {
		fmt.Fprintf(os.Stderr, "No window opened (%v); open the link above yourself.\n", err)
	}
	return nil
}
