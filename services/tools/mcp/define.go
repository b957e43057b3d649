// Package mcp makes a source of tools out of an MCP server.
package mcp

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/plugin"
)

// Define describes a server, and starts nothing. What is wrong with it shows when it is opened.
func Define(name string, server config.Server, at source.Place) source.Definition {
	kind, problem := server.Transport()
	expand := plugin.Expander{Own: at.Variables}
	dir := expand.Text(server.Cwd)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(at.Dir, dir)
	}
	command := expand.Command(slices.Concat([]string{server.Command}, server.Args), dir, at.Env, server.Env)
	endpoint, headers := expand.Text(server.URL), expand.Values(server.Headers)
	d := source.Definition{
		Name: name, Kind: kind, Prefix: config.ServerPrefix(name),
		Key: string(event.JSON([]any{server, command.Args, dir, endpoint})), Secrets: append(urlSecrets(endpoint), expand.Secrets...),
	}
	if server.Disabled {
		return d
	}
	d.Open = func(ctx context.Context, changed func()) (source.Link, error) {
		if err := cmp.Or(problem, expand.Err); err != nil {
			return nil, err
		}
		return negotiate(ctx, changed, func() (sdk.Transport, *source.Child, error) {
			if kind != "stdio" {
				transport, err := remote(kind, endpoint, headers)
				return transport, nil, err
			}
			child, err := source.Spawn(at.Pool, command)
			if err != nil {
				return nil, nil, err
			}
			return &sdk.IOTransport{Reader: messages(child.Output), Writer: child.Input}, child, nil
		})
	}
	return d
}
