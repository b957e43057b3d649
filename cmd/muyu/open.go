package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type openCommand struct {
	Print bool `help:"Only print the link. It signs one tab in, within ten minutes."`
}

func (o openCommand) Run(ctx context.Context, cfg config.Config) error {
	if !supervisor.Running(cfg.Home) {
		return upCommand{NoOpen: o.Print}.Run(ctx, cfg)
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error { return c.openDashboard(ctx, o.Print) })
}

// openDashboard prints a sign-in link, and opens a second one unless printOnly is set.
func (c *client) openDashboard(ctx context.Context, printOnly bool) error {
	link, err := api.CreateSignIn.Call(ctx, c.Conn, api.None{})
	if err != nil {
		return err
	}
	if fmt.Println(link.URL); printOnly {
		return nil
	}
	if link, err = api.CreateSignIn.Call(ctx, c.Conn, api.None{}); err != nil {
		return err
	}
	if err := c.startBrowser(link.URL); err != nil {
		fmt.Fprintf(os.Stderr, "No browser opened (%v); open the link above yourself.\n", err)
	}
	return nil
}

func (c *client) startBrowser(url string) error {
	cmd := exec.Command("xdg-open", url)
	switch runtime.GOOS {
	case "darwin":
		cmd = exec.Command("open", url)
	case "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	return c.startDetached(cmd)
}

// startDetached gives a program neither the provider's key nor this terminal's Ctrl-C, and does not wait for it.
func (c *client) startDetached(cmd *exec.Cmd) error {
	cmd.Env, cmd.SysProcAttr = c.cfg.Providers.WithoutKeys(os.Environ()), supervisor.Detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
