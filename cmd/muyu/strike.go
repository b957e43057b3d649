package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/muyu-harness/muyu/services/tools/fish"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type strikeCommand struct {
	Reason []string `arg:"" optional:"" help:"Why, in up to 60 characters."`
	Times  int      `default:"1" help:"How many times, from 1 to 9."`
	JSON   bool     `help:"Print JSON."`
}

func (s strikeCommand) Run(ctx context.Context, cfg config.Config) error {
	req := api.StrikeRequest{ID: event.NewID(), Times: &s.Times, Reason: strings.Join(s.Reason, " ")}
	if err := req.Validate(); err != nil {
		return err
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		strike, err := api.StrikeFish.Insist(ctx, c.Conn, req)
		if err != nil {
			return err
		}
		if s.JSON {
			return printJSON(strike)
		}
		_, err = fmt.Println(fish.Announce(strike))
		return err
	})
}
