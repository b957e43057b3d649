package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/services/tools/oracle"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type oracleCommand struct {
	Question []string `arg:"" optional:"" help:"What to ask, in up to 200 characters."`
	Lines    string   `placeholder:"768898" help:"Your own six tosses, as sums from 6 to 9, the bottom line first."`
	At       string   `placeholder:"RFC3339" help:"The moment to read for, such as 2026-02-04T09:30:00+08:00."`
	JSON     bool     `help:"Print JSON."`
}

func (o oracleCommand) Run(ctx context.Context, cfg config.Config) error {
	req := api.CastRequest{Question: strings.Join(o.Question, " "), Lines: o.Lines, At: o.At}
	if err := req.Validate(); err != nil {
		return err
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		cast, err := api.CastOracle.Call(ctx, c.Conn, req)
		if err != nil {
			return err
		}
		if o.JSON {
			return printJSON(cast)
		}
		_, err = fmt.Print(terminal.Text(oracle.Draw(cast)))
		return err
	})
}
