package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
	"github.com/muyu-harness/muyu/shared/version"
)

const maxTools = 1000

type link struct {
	session *sdk.ClientSession
	child   *source.Child // nil for a remote server
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

func open(ctx context.Context, transport sdk.Transport, child *source.Child, changed func()) (source.Link, error) {
	l := &link{child: child}
	l.life, l.end = context.WithCancel(context.WithoutCancel(ctx))
	if child != nil {
		l.running.Go(func() { child.Await(l.life) })
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "muyu", Version: version.Version}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changed() },
	})
	// An SSE stream lasts only as long as the context that connects it.
	defer context.AfterFunc(ctx, l.end)()
	var err error
	if l.session, err = client.Connect(l.life, transport, nil); err != nil {
		if child != nil && ctx.Err() != nil {
			child.Kill() // it has done nothing that it needs time to finish
		}
		return nil, l.Close(fmt.Errorf("it did not start: %w", cmp.Or(ctx.Err(), err)))
	}
	l.running.Go(func() {
		_ = l.session.Wait()
		l.end()
	})
	return l, nil
}

func (l *link) Ended() <-chan struct{} { return l.life.Done() }

func (l *link) Close(cause error) error {
	l.end()
	if l.child != nil {
		cause = l.child.Stop(cause)
	}
	if l.session != nil {
		_ = l.session.Close()
	}
	l.running.Wait()
	return cause
}

// ask returns when ctx ends, even if the request is stuck in the pipe of a server that does not read.
func ask[T any](ctx context.Context, l *link, request func(context.Context) (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	answered := make(chan answer, 1)
	go func() { // Close ends it at the latest, and the session waits for it
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(l.life, cancel)()
		value, err := request(ctx)
		answered <- answer{value, err}
	}()
	select {
	case a := <-answered:
		return a.value, a.err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}

func (l *link) Tools(ctx context.Context) ([]event.ToolSpec, error) {
	return ask(ctx, l, func(ctx context.Context) ([]event.ToolSpec, error) {
		specs := []event.ToolSpec{}
		if can := l.session.InitializeResult().Capabilities; can != nil && can.Tools == nil {
			return specs, nil
		}
		for t, err := range l.session.Tools(ctx, nil) {
			if err != nil {
				return nil, err
			} else if len(specs) == maxTools {
				return nil, fmt.Errorf("it has more than %d", maxTools)
			}
			specs = append(specs, describe(t))
		}
		return specs, nil
	})
}

func (l *link) Call(ctx context.Context, name string, call api.Call) (tool.Result, error) {
	params := &sdk.CallToolParams{Name: name}
	if len(call.Args) > 0 {
		params.Arguments = call.Args
	}
	result, err := ask(ctx, l, func(ctx context.Context) (*sdk.CallToolResult, error) { return l.session.CallTool(ctx, params) })
	// JSON-RPC's own codes are a server's answer. The SDK reports a broken transport with others.
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code >= jsonrpc.CodeInternalError && refusal.Code <= jsonrpc.CodeInvalidRequest {
		return tool.Fail("tool_error", "%s", refusal.Message), nil
	} else if err != nil {
		return tool.Result{}, err
	}
	return render(result), nil
}
