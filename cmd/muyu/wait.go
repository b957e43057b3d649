package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/activity"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

type waitCommand struct {
	Session string        `arg:"" help:"The session."`
	Timeout time.Duration `help:"Give up after this long, such as 10m."`
}

// Run exits with 0 only if the session's last turn finished with an answer. It waits through approvals.
func (w waitCommand) Run(ctx context.Context, cfg config.Config) error {
	if w.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, w.Timeout, fmt.Errorf("session %s is still busy after %s", w.Session, w.Timeout))
		defer cancel()
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		f, err := eventlog.Follow(c.Conn, api.Query{
			Session: w.Session, Type: strings.Join(append(activity.Types(), event.TypeSessionStarted), ","), Bare: strings.Join(activity.Bare(), ","),
		})
		if err != nil {
			return err
		}
		defer f.Close()
		var now activity.Activity
		var last event.TurnFinished
		exists := false
		for !f.CaughtUp() || now.Working() || len(now.Approvals) > 0 {
			records, err := f.Next(ctx)
			if err != nil {
				return err
			}
			for _, r := range records {
				e, payload, _ := r.Decode() // the journal stores only events that decode
				now.Apply(payload)
				if exists = e.Type != event.TypeSessionDeleted; e.Type == event.TypeTurnFinished {
					last = *payload.(*event.TurnFinished)
				}
			}
		}
		switch {
		case !exists:
			return fmt.Errorf("there is no session %q", w.Session)
		case now.Failed:
			return errors.New("the turn failed: " + last.Body.Error)
		case now.Status() == api.Paused:
			return fmt.Errorf("the session is paused; `muyu run --session %s` goes on", w.Session)
		case last.Outcome == event.TurnStopped:
			return errors.New("the turn was interrupted")
		}
		return nil
	})
}
