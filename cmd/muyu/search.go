package main

import (
	"context"
	"strings"

	"github.com/muyu-harness/muyu/shared/config"
)

type searchCommand struct {
	Query []string `arg:"" help:"What to search for."`
	Limit int      `short:"n" default:"10" help:"The most results to show."`
	Bing  bool     `help:"Ask Bing alone."`
	webOutput
}

func (s searchCommand) Run(ctx context.Context, cfg config.Config) error {
	tool := "web_search"
	if s.Bing {
		tool = "bing_search"
	}
	return s.show(ctx, cfg, tool, map[string]any{"query": strings.Join(s.Query, " "), "limit": s.Limit})
}
