package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type setupCommands struct {
	Presets  presetsCommand  `cmd:"" help:"List the presets that a session can start from."`
	Guidance guidanceCommand `cmd:"" help:"List the instruction files and skills that a session here gets."`
	Servers  serversCommand  `cmd:"" help:"Start the MCP servers and plugins' workers, and show how they are doing."`
	Plugin   pluginCommand   `cmd:"" help:"Add, list, update and remove plugins."`
}

type presetsCommand struct {
	JSON bool `help:"Print JSON."`
}

func (p presetsCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := api.ListPresets.Call(ctx, c.Conn, api.None{})
		if err != nil || p.JSON {
			return printUnless(err, list)
		}
		var rows [][]string
		for _, preset := range list.Presets {
			if preset.Name == list.Default {
				preset.Name += " (default)"
			}
			rows = append(rows, []string{preset.Name, cmp.Or(preset.Problem, preset.Description)})
		}
		return printRows(rows)
	})
}

type guidanceCommand struct {
	JSON bool `help:"Print JSON, with the instructions' text."`
}

func (g guidanceCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		found, err := api.ReadGuidance.Call(ctx, c.Conn, api.FolderRef{Cwd: c.cwd})
		if err != nil || g.JSON {
			return printUnless(err, found)
		}
		var rows [][]string
		for _, file := range found.Instructions {
			rows = append(rows, []string{"instructions", file.Path})
		}
		for _, s := range found.Skills {
			if s.Problem != "" {
				s.Path += " is left out: " + s.Problem
			}
			rows = append(rows, []string{"skill " + s.Name, s.Path})
		}
		if rows == nil {
			fmt.Println("There is no AGENTS.md and no skill for this folder.")
		}
		return printRows(rows)
	})
}
