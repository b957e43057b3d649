// Package tools runs the workers that need no workspace.
package tools

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	conn, err := cfg.Home.Connect(ctx, api.Service, cfg.Log)
	if err != nil {
		return err
	}
	defer conn.Close()

	web, err := webTools(cfg)
	if err != nil {
		return err
	}
	fish, keepLedger := serveFish(cfg, conn)
	if err := cfg.Home.Ready("tools", ""); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return keepLedger(ctx) })
	group.Go(func() error { return tool.Serve(ctx, conn, cfg.Log, "tools", append(web, fish...)) })
	return group.Wait()
}
