package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/transcript"
)

type sessionExportCommand struct {
	ID     string `arg:""`
	Format string `enum:",markdown,jsonl" default:"" placeholder:"markdown|jsonl" help:"Only jsonl can be imported. The default is markdown, or jsonl for a file so named."`
	Output string `short:"o" placeholder:"FILE" help:"Write this file instead of printing."`
}

func (x sessionExportCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		t, err := transcript.Open(ctx, c.Conn, x.ID)
		if err != nil {
			return err
		}
		markdown := transcript.Markdown(t.Title)
		format := func(e event.Event) []byte { return []byte(terminal.Text(string(markdown(e)))) }
		if x.Format == "jsonl" || x.Format == "" && strings.EqualFold(filepath.Ext(x.Output), ".jsonl") {
			format = func(e event.Event) []byte {
				var line bytes.Buffer
				_ = terminal.WriteJSON(&line, event.JSON(e)) // a buffer takes all
				return line.Bytes()
			}
		}
		if x.Output == "" {
			return t.Write(ctx, os.Stdout, format)
		}
		file, err := os.OpenFile(x.Output, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		if err := errors.Join(t.Write(ctx, file, format), file.Close()); err != nil {
			return fmt.Errorf("%s is incomplete: %w", x.Output, err)
		}
		return nil
	})
}

type sessionImportCommand struct {
	File *os.File `arg:"" help:"The export, or - for standard input."`
}

func (i sessionImportCommand) Run(ctx context.Context, cfg config.Config) error {
	defer i.File.Close()
	events, err := transcript.Parse(i.File)
	if err != nil {
		return fmt.Errorf("%s: %w", i.File.Name(), err)
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		imported, err := api.ImportSession.Call(ctx, c.Conn, api.ImportRequest{Cwd: c.cwd, Events: events})
		if err == nil {
			fmt.Println(imported.Session)
		}
		return err
	})
}
