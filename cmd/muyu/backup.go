package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/alecthomas/kong"

	"github.com/muyu-harness/muyu/cmd/muyu/backup"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/home"
)

// These two need no settings, so that they work when those are broken.

type backupCommand struct {
	Path string `arg:"" help:"The new file, or a folder for a dated one. A name that ends in / is a folder. It will hold all your conversations."`
}

func (b backupCommand) Run(ctx context.Context) error {
	dir, err := home.Open()
	if err != nil {
		return err
	}
	_, name := filepath.Split(b.Path)
	if b.Path = kong.ExpandPath(b.Path); name == "" {
		if err := os.MkdirAll(b.Path, 0o700); err != nil {
			return fmt.Errorf("no backup was made: %w", err)
		}
	}
	if info, err := os.Stat(b.Path); err == nil && info.IsDir() {
		b.Path = filepath.Join(b.Path, "muyu-"+time.Now().Format(backup.Stamp)+".zip")
	}
	if err := backup.Write(ctx, dir, b.Path); err != nil {
		return fmt.Errorf("no backup was made: %w", err)
	}
	fmt.Println(terminal.Text(b.Path))
	return nil
}

type restoreCommand struct {
	File string `arg:"" type:"path" help:"A file that muyu backup wrote."`
}

func (r restoreCommand) Run(ctx context.Context) error {
	dir, err := home.Open()
	if err != nil {
		return err
	}
	done, err := backup.Restore(ctx, dir, r.File)
	if err != nil {
		return err
	}
	fmt.Println(terminal.Text(fmt.Sprintf("Restored %d events into %s.", done.Events, dir)))
	if done.Old != "" {
		fmt.Println(terminal.Text("What it held before is in " + done.Old + "."))
	}
	return nil
}
