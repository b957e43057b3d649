package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

type upCommand struct {
	NoOpen bool `help:"Print the dashboard's link instead of opening a browser."`

	show func(context.Context, *client) error // takes the place of a browser's tab
}

func (u upCommand) Run(ctx context.Context, cfg config.Config) error {
	release, err := cfg.Home.Lock(ctx, home.Permanent, 100*time.Millisecond)
	if errors.Is(err, home.ErrRunning) {
		fmt.Fprintln(os.Stderr, "Muyu is already running.")
		return withClient(ctx, cfg, u.greet)
	} else if err != nil {
		return err
	}
	defer release()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var ended chan error // nil if this joins a stack that was started on demand
	leave, err := supervisor.Join(cfg.Home, func() error {
		ready := make(chan struct{})
		ended = make(chan error, 1)
		go func() { ended <- supervisor.Run(ctx, cfg, os.Stderr, func() { close(ready) }) }()
		select {
		case <-ready:
			return nil
		case err := <-ended:
			return errors.Join(err, context.Cause(ctx))
		}
	})
	if err != nil {
		return err
	}
	defer leave()

	err = withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if err := u.greet(ctx, c); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "Ctrl-C stops Muyu; nothing is lost.")
		<-ctx.Done()
		return context.Cause(ctx)
	})
	if errors.Is(err, exitInterrupted) {
		err = nil
	}
	if cancel(); ended != nil {
		err = errors.Join(err, <-ended)
	}
	release() // so that leave waits for a stack that was started on demand
	return err
}

func (u upCommand) greet(ctx context.Context, c *client) error {
	model, err := c.checkProvider(ctx)
	if err != nil {
		return err
	}
	if model.Problem != "" {
		fmt.Fprintf(os.Stderr, "Note: %s. `muyu demo` needs no model.\n", model.Problem)
	}
	if u.show != nil {
		return u.show(ctx, c)
	}
	return c.openDashboard(ctx, u.NoOpen)
}
