// Package adapter is the only process that talks to model providers, and the only one that has their keys.
package adapter

import (
	"context"

	"github.com/muyu-harness/muyu/services/adapter/deepseekweb"
	"github.com/muyu-harness/muyu/services/adapter/login"
	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/httpd"
	"github.com/muyu-harness/muyu/shared/live"
)

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	server, err := httpd.Listen(cfg, "adapter")
	if err != nil {
		return err
	}
	conn, err := cfg.Connect(ctx, api.Service)
	if err != nil {
		return err
	}
	defer conn.Close()

	store := secrets.Open(cfg)
	models := followCatalog(cfg, store)
	cs := &conversations{models: models, live: live.NewPublisher(conn), bySession: map[string]*conversation{}}
	api.AskModel.Handle(conn, cs.ask)
	api.CancelModel.Handle(conn, cs.cancel)
	api.DescribeModel.Handle(conn, withCatalog(models, (*catalog).describe))
	api.ListModels.Handle(conn, withCatalog(models, (*catalog).list))
	api.CheckModel.Handle(conn, withCatalog(models, (*catalog).check))
	login.Serve(conn, cfg, store, func() *deepseekweb.Chat { return models().webChat() })
	port{models}.mount(server)
	return server.Serve(ctx)
}

// withCatalog answers each request from the catalog of its moment.
func withCatalog[Req, Reply any](models func() *catalog, handle func(*catalog, context.Context, Req) (Reply, error)) func(context.Context, Req) (Reply, error) {
	return func(ctx context.Context, req Req) (Reply, error) { return handle(models(), ctx, req) }
}
