package main

import (
	"context"
	"fmt"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/services/tools/convert"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type webCommands struct {
	Search       searchCommand  `cmd:"" help:"Search the web. It needs no key."`
	Fetch        fetchCommand   `cmd:"" help:"Print a public web page as Markdown."`
	ConvertPages convertCommand `cmd:"" hidden:""`
}

// convertCommand is the child process in which web_fetch parses HTML and PDF.
type convertCommand struct{}

func (convertCommand) Run() error { return convert.Serve() }

// webOutput is the option that search and fetch share.
type webOutput struct {
	JSON bool `help:"Print the outcome, the text and its data as JSON."`
}

// show calls a tool and prints what a model would read.
func (o webOutput) show(ctx context.Context, cfg config.Config, tool string, args map[string]any) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		result, err := c.callTool(ctx, tool, args)
		if err != nil {
			return err
		}
		if o.JSON {
			err = printJSON(map[string]any{"outcome": result.Outcome, "output": result.Output, "data": result.Data})
		} else {
			_, err = fmt.Println(terminal.Text(result.Output))
		}
		if err == nil && result.Outcome != event.OK {
			return exitCode(1)
		}
		return err
	})
}
