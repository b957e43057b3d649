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

const (
	maxTools, maxListBytes = 1000, 8 << 20
	// lastHandshake is the last revision of the protocol that begins with initialize.
	lastHandshake = "2025-11-25"
	// codeRejected is the SDK's own error code for an HTTP request that failed.
	codeRejected = -32005
)

type link struct {
	session *sdk.ClientSession
	child   *source.Child // nil for a remote server
	changed func()
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// dialer starts a server, or finds a remote one.
type dialer func() (sdk.Transport, *source.Child, error)

// negotiate begins with initialize, which a server without it refuses in words.
// The SDK would begin with server/discover, at which many older servers exit or fall silent.
func negotiate(ctx context.Context, changed func(), dial dialer) (source.Link, error) {
	l, err := open(ctx, changed, dial, lastHandshake)
	if refusalIn(err) != nil {
		return open(ctx, changed, dial, "")
	}
	return l, err
}

// refusalIn finds the error with which the server answered, if it did.
func refusalIn(err error) *jsonrpc.Error {
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code != codeRejected && !errors.Is(err, sdk.ErrConnectionClosed) {
		return refusal
	}
	return nil
}

func open(ctx context.Context, changed func(), dial dialer, revision string) (source.Link, error) {
	transport, child, err := dial()
	if err != nil {
		return nil, err
	}
	l := &link{child: child, changed: changed}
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
	if l.session, err = client.Connect(l.life, transport, &sdk.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		if child != nil && ctx.Err() != nil {
			child.Kill() // it has done nothing that it needs time to finish
		}
		return nil, l.Close(fmt.Errorf("it did not start: %w", cmp.Or(context.Cause(ctx), err)))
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
		specs, size := []event.ToolSpec{}, 0
		if can := l.session.InitializeResult().Capabilities; can != nil && can.Tools == nil {
			return specs, nil
		}
		for t, err := range l.session.Tools(ctx, nil) {
			if err != nil {
				return nil, err
			}
			spec := describe(t)
			specs, size = append(specs, spec), size+len(spec.Name)+len(spec.Description)+len(spec.Schema)
			if len(specs) > maxTools || size > maxListBytes {
				return nil, fmt.Errorf("it has more than %d, or they take over %d MiB", maxTools, maxListBytes>>20)
			}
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
	if refusal := refusalIn(err); refusal != nil {
		if errors.Is(err, &jsonrpc.Error{Code: codeRejected}) {
			l.changed() // some servers say with status 400 that the session is gone, and a listing finds that out
		}
		return tool.Fail("tool_error", "%s", refusal.Message), nil
	} else if err != nil {
		return tool.Result{}, err
	}
	return render(result), nil
}
