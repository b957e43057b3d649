// Package mcp makes a source of tools out of an MCP server.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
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
		Key: string(event.JSON([]any{server, command.Args, dir, endpoint})), Secrets: append([]string{endpoint}, expand.Secrets...),
	}
	if server.Disabled {
		return d
	}
	d.Open = func(ctx context.Context, changed func()) (source.Link, error) {
		if err := cmp.Or(problem, expand.Err); err != nil {
			return nil, err
		}
		if kind != "stdio" {
			transport, err := remote(kind, endpoint, headers)
			if err != nil {
				return nil, err
			}
			return open(ctx, transport, nil, changed)
		}
		child, err := source.Spawn(at.Pool, command)
		if err != nil {
			return nil, err
		}
		return open(ctx, &sdk.IOTransport{Reader: messages(child.Output), Writer: child.Input}, child, changed)
	}
	return d
}

func remote(kind, endpoint string, headers map[string]string) (sdk.Transport, error) {
	target, err := url.Parse(endpoint)
	if err != nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" {
		return nil, errors.New(`its "url" must begin with http:// or https://`)
	}
	client := &http.Client{Transport: withHeaders{target, headers}}
	if kind == "sse" {
		return &sdk.SSEClientTransport{Endpoint: endpoint, HTTPClient: client}, nil
	}
	return &sdk.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, nil
}

// withHeaders adds the user's headers, for the server's own origin only.
type withHeaders struct {
	server  *url.URL
	headers map[string]string
}

func (w withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == w.server.Scheme && r.URL.Host == w.server.Host {
		r = r.Clone(r.Context())
		for name, value := range w.headers {
			r.Header.Set(name, value)
		}
	}
	return http.DefaultTransport.RoundTrip(r)
}
