package adapter

import (
	"context"

	"github.com/muyu-harness/muyu/services/adapter/openai"
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// Check is api.CheckModel for a home in which no adapter runs.
func Check(ctx context.Context, cfg config.Config) (api.ModelCheck, error) {
	return followCatalog(cfg, secrets.Open(cfg))().check(ctx, api.None{})
}

func (c *catalog) check(ctx context.Context, _ api.None) (api.ModelCheck, error) {
	m := c.ready(c.standard())
	found := api.ModelCheck{Model: m.name, Host: m.source.host, Problem: m.info().Problem}
	if client, ok := m.Provider.(*openai.Client); ok {
		found.Asked = true
		if _, r := client.Models(ctx, m.key); r.Outcome != provider.OK {
			found.Problem = m.explain(r).message
		}
	}
	return found, nil
}
