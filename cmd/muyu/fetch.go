package main

import (
	"context"

	"github.com/muyu-harness/muyu/shared/config"
)

type fetchCommand struct {
	URL    string `arg:"" help:"The page, PDF or text to read."`
	Offset int    `help:"Go on from this character."`
	Whole  bool   `help:"Keep menus, footers and comments too."`
	webOutput
}

func (f fetchCommand) Run(ctx context.Context, cfg config.Config) error {
	return f.show(ctx, cfg, "web_fetch", map[string]any{"url": f.URL, "offset": f.Offset, "whole": f.Whole})
}
