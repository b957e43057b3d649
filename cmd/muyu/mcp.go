package main

import (
	"context"
	"os"

	"github.com/muyu-harness/muyu/cmd/muyu/mcpserver"
	"github.com/muyu-harness/muyu/shared/config"
)

type mcpCommand struct {
	Tools []string `placeholder:"NAME" help:"More tools to offer, such as read,edit,web_search."`
	Cwd   string   `placeholder:"FOLDER" default:"." help:"The folder to work in, for clients that cannot set it."`
}

func (m mcpCommand) Run(ctx context.Context, cfg config.Config) error {
	cwd, err := localFolder(m.Cwd)
	if err != nil {
		return err
	}
	if err := os.Chdir(cwd); err != nil {
		return err
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		var others []*client
		defer func() {
			for _, other := range others {
				other.Close()
			}
		}()
		attach := func() (string, error) {
			other, err := connect(ctx, cfg)
			if err != nil {
				return "", err
			}
			others = append(others, other)
			return other.name, other.Flush()
		}
		return mcpserver.Serve(ctx, &mcpserver.Caller{Conn: c.Conn, Cwd: c.cwd, Attach: attach}, m.Tools)
	})
}
