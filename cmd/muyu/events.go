package main

import (
	"bufio"
	"context"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

type eventsCommand struct {
	After   int64    `placeholder:"SEQ" help:"Start after this event."`
	Type    []string `placeholder:"T" help:"Only these types, such as turn.finished or 'tool.*'."`
	Session string   `placeholder:"ID" help:"Only this session."`
	Follow  bool     `short:"f" help:"Keep printing events as they happen."`
}

func (e eventsCommand) Run(ctx context.Context, cfg config.Config) error {
	q := api.Query{After: e.After, Session: e.Session, Type: strings.Join(e.Type, ",")}
	if err := q.Validate(); err != nil {
		return err
	}
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	return withClient(ctx, cfg, func(whileUp context.Context, c *client) error {
		if !e.Follow { // a follower goes on when the stack is started again
			ctx = whileUp
		}
		return eventlog.Each(ctx, c.Conn, q, e.Follow, func(records []eventlog.Record) error {
			for _, r := range records {
				if err := terminal.WriteJSON(out, r); err != nil {
					return err
				}
			}
			return out.Flush()
		})
	})
}
