package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type sessionCommands struct {
	Sessions struct {
		List    sessionListCommand    `cmd:"" default:"withargs" help:"List sessions, the last used first. This is the default."`
		Search  sessionSearchCommand  `cmd:"" help:"Find words in messages, calls and output."`
		Rename  sessionRenameCommand  `cmd:"" help:"Give a session a title."`
		Archive sessionArchiveCommand `cmd:"" help:"Take a session out of the list, and keep it for good."`
		Fork    sessionForkCommand    `cmd:"" help:"Copy a conversation into a new session, and print its id."`
		Export  sessionExportCommand  `cmd:"" help:"Write a session as Markdown or JSON Lines."`
		Import  sessionImportCommand  `cmd:"" help:"Make a session in the current folder from a JSON Lines export, and print its id."`
		Delete  sessionDeleteCommand  `cmd:"" help:"Erase sessions for good, with their subagents, jobs and checkpoints."`
		Disk    sessionDiskCommand    `cmd:"" help:"Show what takes up the room in Muyu's home."`
	} `cmd:"" help:"List, search, fork, export, import and delete sessions."`
}

type sessionRenameCommand struct {
	ID    string   `arg:""`
	Title []string `arg:""`
}

func (r sessionRenameCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		_, err := api.RenameSession.Call(ctx, c.Conn, api.RenameRequest{Session: r.ID, Title: strings.Join(r.Title, " ")})
		return err
	})
}

type sessionArchiveCommand struct {
	ID   string `arg:""`
	Undo bool   `help:"Put it back in the list."`
}

func (a sessionArchiveCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		_, err := api.ArchiveSession.Call(ctx, c.Conn, api.ArchiveRequest{Session: a.ID, Archived: !a.Undo})
		return err
	})
}

type sessionForkCommand struct {
	ID     string `arg:""`
	At     string `xor:"end" placeholder:"EVENT" help:"End with this message or reply: an id from a search, or a seq."`
	Before string `xor:"end" placeholder:"EVENT" help:"End just before it."`
}

func (f sessionForkCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		fork, err := api.ForkSession.Call(ctx, c.Conn, api.ForkRequest{Session: f.ID, At: f.At + f.Before, Before: f.Before != ""})
		if err == nil {
			fmt.Println(fork.Session)
		}
		return err
	})
}

type sessionDeleteCommand struct {
	ID  []string `arg:""`
	Yes bool     `short:"y" help:"Do not ask first."`
}

func (d sessionDeleteCommand) Run(ctx context.Context, cfg config.Config) error {
	if !d.Yes && !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("deleting cannot be undone; add --yes if you mean it")
	}
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		for _, id := range d.ID {
			if !d.Yes {
				if err := confirmDeletion(ctx, c, id); err != nil {
					return err
				}
			}
			if _, err := api.DeleteSession.Call(ctx, c.Conn, api.SessionRef{Session: id}); err != nil {
				return err
			}
			fmt.Println("Deleted", id)
		}
		return nil
	})
}

func confirmDeletion(ctx context.Context, c *client, id string) error {
	list, err := api.ListSessions.Call(ctx, c.Conn, api.ListRequest{Session: id})
	if err != nil {
		return err
	}
	if len(list.Sessions) == 0 {
		return fmt.Errorf("there is no session %q", id)
	}
	if !agrees(ctx, fmt.Sprintf("Erase “%s” for good?", terminal.Line(titleOf(list.Sessions[0]), 60))) {
		return fmt.Errorf("session %s is kept", id)
	}
	return nil
}
