// Package tools runs the workers that need no workspace.
package tools

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/tools/fish"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	conn, err := cfg.Connect(ctx, api.Service)
	if err != nil {
		return err
	}
	defer conn.Close()

	web, err := webTools(cfg)
	if err != nil {
		return err
	}
	self := api.Announcement{Worker: api.Instance("tools", cfg.Name)}
	if err := cfg.Home.Ready(self.Worker, ""); err != nil {
		return err
	}
	if cfg.Name != "" { // a further worker shares the calls that need no state
		return tool.Serve(ctx, conn, cfg.Log, self, web)
	}
	wooden := fish.Serve(conn, cfg.Home, cfg.Log)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(serveSources(ctx, cfg, conn))
	group.Go(func() error { return wooden.Run(ctx) })
	group.Go(func() error { return tool.Serve(ctx, conn, cfg.Log, self, append(web, wooden.Tools()...)) })
	return group.Wait()
}
