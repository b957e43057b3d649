// Package runner does all that touches a workspace: commands, jobs, files and their undoing.
package runner

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/runner/checkpoint"
	"github.com/muyu-harness/muyu/services/runner/files"
	"github.com/muyu-harness/muyu/services/runner/hook"
	"github.com/muyu-harness/muyu/services/runner/shell"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/httpd"
	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/tool"
)

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	server, err := httpd.Listen(cfg, "runner")
	if err != nil {
		return err
	}
	conn, err := cfg.Connect(ctx, api.Service)
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.Divide(division(conn, cfg.Name))

	commands, err := shell.Start(cfg, conn)
	if err != nil {
		return err
	}
	defer commands.Close()
	recorder, tools, err := checkpoint.Start(ctx, cfg, conn, commands.Tools(), commands)
	if err != nil {
		return err
	}
	defer recorder.Close()
	tools = append(tools, files.Tools(cfg, conn, recorder.Replace)...)
	tools = append(tools, serveGuidance(cfg, conn))
	serveWorkspaces(cfg, conn, commands.Name())
	api.FindPaths.Handle(conn, findPaths)
	server.Mount(conn, func(op api.Spec) bool { return op.Owner == "runner" || op.Name == api.RunTool.Name })

	group, ctx := errgroup.WithContext(ctx)
	defer hook.Serve(ctx, cfg, conn)()
	self := api.Announcement{Worker: api.Instance("runner", cfg.Name), Runner: cfg.Name}
	group.Go(func() error { return tool.Serve(ctx, conn, cfg.Log, self, tools) })
	group.Go(func() error { return server.Serve(ctx) })
	return group.Wait()
}

// Keep is the whole life of a keeper process, which `muyu keeper` starts.
func Keep() error { return keeper.Keep() }
