package main

import (
	"context"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/report"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type ledgerCommand struct {
	Since string `placeholder:"DAY" help:"The first day: a date such as 2026-01-31, today, yesterday, or 7d for the last seven."`
	Until string `placeholder:"DAY" help:"The last day, which is included."`
	By    string `default:"day" help:"The rows: day, project, model, session or tool."`
	JSON  bool   `xor:"format" help:"Print the whole report as JSON."`
	CSV   bool   `xor:"format" help:"Print the rows as CSV."`
}

func (l ledgerCommand) Run(ctx context.Context, cfg config.Config) error {
	req := api.LedgerRequest{Since: l.Since, Until: l.Until, By: api.Grouping(strings.ToLower(l.By))}
	if err := req.Validate(); err != nil {
		return err
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		reply, err := api.ReadLedger.Forward(ctx, c.Conn, event.JSON(req))
		if err != nil {
			return err
		}
		if l.JSON {
			return terminal.WriteJSON(os.Stdout, reply)
		}
		var ledger api.LedgerReport
		if err := event.Unmarshal(reply, &ledger); err != nil {
			return err
		}
		if l.CSV {
			return report.WriteCSV(os.Stdout, ledger)
		}
		return report.WriteText(os.Stdout, ledger)
	})
}
