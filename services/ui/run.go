// Package ui is the front door: the dashboard, the event stream, and every operation over HTTP.
package ui

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/ui/fulltext"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/httpd"
)

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	secret, err := cfg.Home.Secret()
	if err != nil {
		return err
	}
	server, err := httpd.Listen(cfg, "ui")
	if err != nil {
		return err
	}
	conn, err := cfg.Connect(ctx, api.Service)
	if err != nil {
		return err
	}
	defer conn.Close()

	sessions := eventlog.Project(conn, cfg.Home, sessionsFold())
	words := fulltext.New(conn, cfg.Home.Path("projections", "search"))
	serveArchive(cfg, conn, server, sessions, words)
	serveSubscribers(conn, cfg.Home)
	serveHealth(conn, cfg.Home)
	serveSettings(cfg, conn)
	serveSignIn(server, conn, secret.Token(api.Owner))
	server.Mount(conn, func(api.Spec) bool { return true })
	mountEvents(server, conn)
	mountFish(server, conn)
	mountAssets(server)

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return sessions.Run(ctx) })
	group.Go(func() error { return words.Run(ctx, cfg.Log) })
	group.Go(func() error { return server.Serve(ctx) })
	return group.Wait()
}
