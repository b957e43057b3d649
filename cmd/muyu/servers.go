package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type serversCommand struct {
	JSON bool `help:"Print JSON, with the tools' names."`
}

func (s serversCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		slow := time.AfterFunc(3*time.Second, func() { fmt.Fprintln(os.Stderr, "Waiting up to 2 minutes for a server to start…") })
		list, err := api.SyncSources.Call(ctx, c.Conn, api.SyncRequest{Wait: true})
		slow.Stop()
		if err == nil && list.Problem != "" {
			err = errors.New(list.Problem)
		}
		if err != nil || s.JSON {
			return printUnless(err, list)
		}
		if len(list.Sources) == 0 {
			fmt.Println("There are no MCP servers. Declare them in", cfg.Home.Path("mcp.json"))
		}
		return printSources(list.Sources)
	})
}

// printSources fails if one of them has.
func printSources(sources []api.Source) error {
	var rows [][]string
	var failed error
	for _, s := range sources {
		row := []string{s.Name, s.Kind, string(s.State), fmt.Sprint("tools: ", len(s.Tools))}
		if s.State == api.SourceFailed {
			row, failed = append(row, s.Problem), exitCode(1)
		} else if s.Restarts > 0 {
			row = append(row, fmt.Sprintf("restarts: %d; last because %s", s.Restarts, s.Problem))
		}
		rows = append(rows, row)
	}
	if err := printRows(rows); err != nil {
		return err
	}
	return failed
}
