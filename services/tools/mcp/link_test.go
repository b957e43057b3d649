package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/shared/api"
)

// newServer has tools t0, t1 and so on, which all do the same.
func newServer(options *sdk.ServerOptions, tools int, run sdk.ToolHandler) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, options)
	for i := range tools {
		server.AddTool(&sdk.Tool{Name: fmt.Sprint("t", i), InputSchema: map[string]any{"type": "object", "required": nil}}, run)
	}
	return server
}

func answer(result *sdk.CallToolResult, err error) sdk.ToolHandler {
	return func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) { return result, err }
}

func connect(t *testing.T, changed func(), dial dialer) source.Link {
	t.Helper()
	l, err := negotiate(t.Context(), changed, dial)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close(nil) })
	return l
}

// piped reaches a server as if it were a program, which first prints noise.
func piped(t *testing.T, server *sdk.Server, noise string) source.Link {
	return connect(t, func() {}, func() (sdk.Transport, *source.Child, error) {
		ours, theirs := net.Pipe()
		_, err := server.Connect(t.Context(), &sdk.IOTransport{Reader: theirs, Writer: theirs}, nil)
		return &sdk.IOTransport{Reader: messages(io.NopCloser(io.MultiReader(strings.NewReader(noise), ours))), Writer: ours}, nil, err
	})
}

// hosted reaches a server over HTTP. A request that intercept answers does not get there.
func hosted(t *testing.T, changed func(), intercept func(http.ResponseWriter, *http.Request) bool) source.Link {
	server := newServer(nil, 1, answer(&sdk.CallToolResult{}, nil))
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(site.Close)
	return connect(t, changed, func() (sdk.Transport, *source.Child, error) {
		transport, err := remote("http", site.URL, nil)
		return transport, nil, err
	})
}

func TestServersOfEitherAgeStart(t *testing.T) {
	older := newServer(nil, 1, nil)
	older.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if method == "server/discover" {
				t.Error("an older server would have exited")
			}
			return next(ctx, method, req)
		}
	})
	newer := newServer(&sdk.ServerOptions{SupportedProtocolVersions: []string{"2026-07-28"}}, 1, nil)
	for _, server := range []*sdk.Server{older, newer} {
		if tools, err := piped(t, server, `{"level":"debug","got":{"jsonrpc":"2.0"}}`+"\n").Tools(t.Context()); len(tools) != 1 {
			t.Errorf("got %v, %v", tools, err)
		}
	}
}

func TestAllPagesOfToolsAreListedUpToTheLimit(t *testing.T) {
	paged := &sdk.ServerOptions{PageSize: 300}
	tools, err := piped(t, newServer(paged, maxTools, nil), "").Tools(t.Context())
	if len(tools) != maxTools || string(tools[0].Schema) != `{"properties":{},"type":"object"}` {
		t.Fatalf("got %d tools, %v", len(tools), err)
	}
	wordy := newServer(nil, 0, nil)
	wordy.AddTool(&sdk.Tool{Name: "t", InputSchema: map[string]any{"type": "object", "title": strings.Repeat("x", maxListBytes)}}, nil)
	for _, server := range []*sdk.Server{newServer(paged, maxTools+1, nil), wordy} {
		if _, err := piped(t, server, "").Tools(t.Context()); err == nil || !strings.Contains(err.Error(), "more than 1000") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnErrorOfAnyCodeIsTheToolsFailure(t *testing.T) {
	for _, code := range []int64{-32602, -32000, -32002, 0, 404} {
		l := piped(t, newServer(nil, 1, answer(nil, &jsonrpc.Error{Code: code, Message: "no such row"})), "")
		if result, err := l.Call(t.Context(), "t0", api.Call{}); err != nil || result.Code != "tool_error" || result.Output != "no such row" {
			t.Errorf("code %d: got %+v, %v", code, result, err)
		}
	}
}

func TestStructureIsShownWhereThereIsNoText(t *testing.T) {
	chart := &sdk.CallToolResult{Content: []sdk.Content{&sdk.ImageContent{MIMEType: "image/png", Data: []byte("png")}}, StructuredContent: map[string]int64{"id": 1<<62 + 1}}
	result, err := piped(t, newServer(nil, 1, answer(chart, nil)), "").Call(t.Context(), "t0", api.Call{})
	if result.Output != "[image/png, 3 bytes, not shown]\n"+`{"id":4611686018427387905}` {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestTheServerHearsOfACancelledCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	heard := make(chan struct{})
	l := piped(t, newServer(nil, 1, func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		defer close(heard)
		cancel()
		<-ctx.Done()
		return nil, ctx.Err()
	}), "")
	if _, err := l.Call(ctx, "t0", api.Call{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-heard
}

func TestARemoteSessionIsEndedOrFoundToBeGone(t *testing.T) {
	var status, relisted, deleted atomic.Int64
	l := hosted(t, func() { relisted.Add(1) }, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodDelete {
			deleted.Add(1)
		}
		if r.Method != http.MethodPost || status.Load() == 0 {
			return false
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(int(status.Load()))
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Session not found"}}`)
		return true
	})
	status.Store(http.StatusNotFound)
	if result, err := l.Call(t.Context(), "t0", api.Call{}); !errors.Is(err, source.ErrNotSent) {
		t.Errorf("after 404: got %+v, %v", result, err)
	}
	status.Store(http.StatusBadRequest)
	if result, err := l.Call(t.Context(), "t0", api.Call{}); result.Output != "Session not found" || relisted.Load() == 0 {
		t.Errorf("after 400: got %+v, %v", result, err)
	}
	if _ = l.Close(nil); deleted.Load() != 1 {
		t.Error("the session was left open")
	}
}

func TestAnEndlessMessageIsRefused(t *testing.T) {
	var endless atomic.Bool
	l := hosted(t, func() {}, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost || !endless.Load() {
			return false
		}
		w.Header().Set("Content-Type", "application/json")
		for spaces, err := strings.Repeat(" ", 1<<16), error(nil); err == nil; {
			_, err = io.WriteString(w, spaces)
		}
		return true
	})
	endless.Store(true)
	if _, err := l.Call(t.Context(), "t0", api.Call{}); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("over HTTP: got %v", err)
	}
	if _, err := io.ReadAll(messages(io.NopCloser(strings.NewReader(strings.Repeat("x", maxMessage+1))))); err == nil || !strings.Contains(err.Error(), "16 MiB") {
		t.Errorf("from a program: got %v", err)
	}
}
