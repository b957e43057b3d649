// Package mcpserver offers Muyu's tools to an MCP client, on standard input and output.
package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/version"
)

// heartbeat is how often a client that asks for progress hears that its call still runs.
const heartbeat = 2 * time.Second

// offer is a tool as the client sees it.
type offer struct {
	event.ToolSpec
	call func(context.Context, json.RawMessage) (api.RunReply, error)
}

// Serve offers the shell and the tools that more names, until the client leaves or ctx ends.
func Serve(ctx context.Context, caller *Caller, more []string) error {
	offers, err := choose(ctx, caller, more)
	if err != nil {
		return err
	}
	about := &mcp.Implementation{Name: "muyu", Title: "Muyu", Version: version.Version}
	server := mcp.NewServer(about, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	for _, o := range offers {
		var schema map[string]json.RawMessage
		if err := json.Unmarshal(o.Schema, &schema); err != nil {
			return fmt.Errorf("the schema of %s: %w", o.Name, err)
		}
		schema["type"] = event.JSON("object") // MCP requires it, and a worker may have left it out
		server.AddTool(&mcp.Tool{
			Name: o.Name, Description: o.Description, InputSchema: schema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !o.Effect.Changes()},
		}, o.handler(ctx))
	}
	err = server.Run(ctx, &mcp.StdioTransport{})
	return cmp.Or(context.Cause(ctx), err)
}

func choose(ctx context.Context, caller *Caller, more []string) ([]offer, error) {
	list, err := api.ListTools.Call(ctx, caller.Conn, api.None{})
	if err != nil {
		return nil, err
	}
	workspace, err := api.InspectWorkspace.Call(ctx, caller.Conn, api.FolderRef{Cwd: caller.Cwd})
	if err != nil {
		return nil, err
	}
	specs := map[string]event.ToolSpec{}
	for _, spec := range list.Tools {
		specs[spec.Name] = spec
	}
	shell, err := shellOffer(caller, workspace.Shell, specs["shell"], specs["job"])
	offers := []offer{shell}
	for _, name := range more {
		name = strings.TrimSpace(name)
		spec, known := specs[name]
		switch {
		case name == "" || name == "shell" || name == shell.Name:
		case !known:
			return nil, fmt.Errorf("--tools: there is no tool named %q; the tools are %s", name, strings.Join(slices.Sorted(maps.Keys(specs)), ", "))
		default:
			offers = append(offers, offer{spec, func(ctx context.Context, args json.RawMessage) (api.RunReply, error) {
				return caller.call(ctx, name, args)
			}})
		}
	}
	return offers, err
}

// handler reports every failure as a result, which the client's model reads. It also ends with serving, which the SDK's calls outlive.
func (o offer) handler(serving context.Context) mcp.ToolHandler {
	return func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var beating sync.WaitGroup
		defer beating.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serving, cancel)()
		if token := req.Params.GetProgressToken(); token != nil {
			beating.Go(func() {
				for start := time.Now(); api.Sleep(ctx, heartbeat) == nil; {
					_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: time.Since(start).Seconds()})
				}
			})
		}
		reply, err := o.call(ctx, req.Params.Arguments)
		if err != nil {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: o.Name + ": " + err.Error()}}, IsError: true}, nil
		}
		return &mcp.CallToolResult{
			Content: []mcp.Content{&mcp.TextContent{Text: reply.Output}}, IsError: reply.Outcome != event.OK,
			// Some clients show their model only this, so it repeats the output.
			StructuredContent: map[string]any{"outcome": reply.Outcome, "output": reply.Output, "data": reply.Data},
		}, nil
	}
}
