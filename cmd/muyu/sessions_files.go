package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/transcript"
)

type sessionExportCommand struct {
	ID     string `arg:""`
	Format string `enum:",markdown,jsonl" default:"" placeholder:"markdown|jsonl" help:"Only jsonl can be imported. The default is markdown, or jsonl for a file so named."`
	Output string `short:"o" placeholder:"FILE" help:"Write this file instead of printing."`
}

func (x sessionExportCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		events, err := transcript.Read(ctx, c.Conn, x.ID)
		if err != nil {
			return err
		}
		var file bytes.Buffer
		if x.Format == "jsonl" || x.Format == "" && strings.EqualFold(filepath.Ext(x.Output), ".jsonl") {
			for line := range bytes.Lines(transcript.Lines(events)) {
				_ = terminal.WriteJSON(&file, line[:len(line)-1]) // a buffer takes all
			}
		} else {
			file.WriteString(terminal.Text(string(transcript.Markdown(events))))
		}
		if x.Output != "" {
			return os.WriteFile(x.Output, file.Bytes(), 0o600)
		}
		_, err = file.WriteTo(os.Stdout)
		return err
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
