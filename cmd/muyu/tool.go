package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/muyu-harness/muyu/cmd/muyu/turn"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

type toolCommand struct {
	Name string `arg:"" optional:"" help:"The tool. With none, list them."`
	Args string `arg:"" optional:"" default:"{}" help:"Its arguments as a JSON object, or - to read them from standard input."`
}

// Run exits with 0 only if the call's outcome is ok.
func (t toolCommand) Run(ctx context.Context, cfg config.Config) (err error) {
	if t.Args == "-" {
		if t.Args, err = readStdin(ctx); err != nil {
			return err
		}
	}
	args := map[string]json.RawMessage{}
	if err := api.DecodeStrict([]byte(t.Args), &args); err != nil {
		return fmt.Errorf(`the arguments: %w; write them like '{"command":"ls"}'`, err)
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		if t.Name == "" {
			list, err := api.ListTools.Call(ctx, c.Conn, api.None{})
			if err != nil {
				return err
			}
			return printJSON(list)
		}
		if t.Name == "ask_user" {
			stop, err := turn.PutQuestion(ctx, c.Conn, c.name)
			if err != nil {
				return err
			}
			defer stop()
		}
		result, err := c.callTool(ctx, t.Name, args)
		if err != nil {
			return err
		}
		err = printJSON(struct {
			Outcome event.Outcome   `json:"outcome"`
			Output  string          `json:"output"`
			Data    json.RawMessage `json:"data"`
		}{result.Outcome, result.Output, result.Data})
		if err == nil && result.Outcome != event.OK {
			return exitCode(1)
		}
		return err
	})
}
