package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// With this variable, the test binary is an MCP server that outstays its input.
func init() {
	role, isServer := os.LookupEnv("TEST_MCP_SERVER")
	if !isServer {
		return
	}
	fmt.Println("a banner that is no message")
	if role == "broken" {
		fmt.Fprintln(os.Stderr, "the key", os.Getenv("SERVICE_KEY"), "is wrong")
		os.Exit(3)
	}
	if _, err := os.Stat("hang"); role != "hung" && err != nil {
		_ = testServer().Run(context.Background(), &mcp.StdioTransport{})
	}
	time.Sleep(time.Hour)
}

func testServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	type args struct {
		Text string `json:"text,omitempty"`
	}
	add := func(name string, run func(context.Context, string) (string, error)) {
		spec := &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
		mcp.AddTool(server, spec, func(ctx context.Context, _ *mcp.CallToolRequest, a args) (*mcp.CallToolResult, any, error) {
			text, err := run(ctx, a.Text)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	echo := func(_ context.Context, text string) (string, error) { return text, nil }
	add("echo", echo)
	add("pid", func(context.Context, string) (string, error) { return strconv.Itoa(os.Getpid()), nil })
	add("env", func(_ context.Context, name string) (string, error) { return "=" + os.Getenv(name), nil })
	add("fail", func(context.Context, string) (string, error) { return "", os.ErrPermission })
	add("die", func(context.Context, string) (string, error) { os.Exit(7); return "", nil })
	add("hang", func(ctx context.Context, _ string) (string, error) { <-ctx.Done(); return "", ctx.Err() })
	add("grow", func(_ context.Context, name string) (string, error) { add(name, echo); return "grown", nil })
	return server
}

func localServer(role string) object {
	self, _ := os.Executable()
	return object{"command": self, "autoApprove": []string{"echo"}, "env": object{"TEST_MCP_SERVER": role, "SERVICE_KEY": "${GIVEN_KEY:-none}"}}
}

func (s *stack) servers(servers object) *stack {
	s.must(os.WriteFile(s.home.Path("mcp.json"), append([]byte("\ufeff"), event.JSON(object{"mcpServers": servers})...), 0o600))
	return s
}

// patientStack never takes an overloaded machine for a server that hangs.
func patientStack(t *testing.T) *stack { return newStack(t).configure("[mcp]\nstart_wait_s = 60") }

func (s *stack) offered(name string) bool {
	return slices.ContainsFunc(do(s, api.ListTools, api.None{}).Tools, func(t event.ToolSpec) bool { return t.Name == name })
}

func TestFirstRunGetsAServersTools(t *testing.T) {
	s := patientStack(t).servers(object{"demo": localServer("")})
	s.model.play(calls("mcp__demo__echo", object{"text": "木鱼"}), says("done"))
	s.ok("run", "--mode", "full", "go")
	wantEqual(t, "the result", s.model.lastRequest().last(), "木鱼")

	// From then on its tools are known, however slowly it starts.
	s.awaitGone()
	s.must(os.WriteFile(s.home.Path("hang"), nil, 0o600))
	s.model.play(says("done"))
	s.ok("run", "go")
	wantText(t, string(s.model.lastRequest().raw), "mcp__demo__echo")
}

func TestServersToolAsksThoughItClaimsToRead(t *testing.T) {
	s := patientStack(t).servers(object{"demo": localServer("")}).up()
	s.model.play(calls("mcp__demo__echo", object{"text": "hi"}), says("done"))
	s.say(s.session(event.Auto), "go")
	wantEqual(t, "the call that waits", waitingCall(s).Tool, "mcp__demo__echo")
}

func TestServerThatDiesFailsOnlyItsCall(t *testing.T) {
	s := patientStack(t).servers(object{"a": localServer(""), "b": localServer("")})
	s.env = append(s.env, "GIVEN_KEY=given-secret", "OTHER_TOKEN=other-secret")
	s.up()
	a, b := s.tool("mcp__a__pid", "{}").Output, s.tool("mcp__b__pid", "{}").Output
	wantEqual(t, "a declared secret", s.tool("mcp__a__env", object{"text": "SERVICE_KEY"}).Output, "=given-secret")
	wantEqual(t, "another secret", s.tool("mcp__a__env", object{"text": "OTHER_TOKEN"}).Output, "=")
	wantEqual(t, "a tool's failure", s.tool("mcp__a__fail", "{}").Outcome, event.Failed)
	wantText(t, s.tool("mcp__a__echo", object{"text": 1}).Output, "text")
	wantText(t, s.tool("mcp__a__echo", object{"text": strings.Repeat("木", 30000)}).Output, "木\n[24464 more bytes")
	wantEqual(t, "the server after those", s.tool("mcp__a__pid", "{}").Output, a)

	wantText(t, s.tool("mcp__a__die", "{}").Output, "a broke down")
	if again := s.tool("mcp__a__pid", "{}"); again.Outcome != event.OK || again.Output == a {
		t.Errorf("after its death: %+v", again)
	}
	wantEqual(t, "the other server", s.tool("mcp__b__pid", "{}").Output, b)
	wantText(t, s.ok("servers"), "restarts: 1", "exit code 7")

	s.tool("mcp__b__grow", object{"text": "new.one"})
	eventually(t, "the new tool is offered", func() bool { return strings.Contains(s.ok("servers", "--json"), "mcp__b__new_one_") })
}

func TestServerThatHangsFailsOnlyItsCall(t *testing.T) {
	s := newStack(t).configure("[mcp]\nstart_wait_s = 1\ncall_timeout_s = 3").servers(object{"demo": localServer(""), "hung": localServer("hung")}).up()
	eventually(t, "the sound server is offered", func() bool { return s.offered("mcp__demo__hang") })
	wantText(t, s.tool("mcp__demo__hang", "{}").Output, "no answer within 3s")
	eventually(t, "it answers again", func() bool { return s.tool("mcp__demo__echo", object{"text": "hi"}).Output == "hi" })
	if runtime.GOOS != "windows" { // one that no longer reads at all is replaced
		pid := s.tool("mcp__demo__pid", "{}").Output
		s.must(exec.Command("sh", "-c", `kill -STOP "$0"`, pid).Run())
		wantText(t, s.tool("mcp__demo__echo", object{"text": strings.Repeat("x", 100_000)}).Output, "no answer")
		eventually(t, "its successor answers", func() bool { return s.tool("mcp__demo__echo", object{"text": "hi"}).Output == "hi" })
		wantEqual(t, "the frozen server lives", pidAlive(pid), false)
	}
	_, body := s.fetch(s.request("ui", http.MethodGet, "/api/sources", nil))
	wantText(t, body, `"name":"hung","kind":"stdio","state":"starting"`)
}

func TestNoServerOutlivesMuyu(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it asks ps")
	}
	s := patientStack(t).servers(object{"demo": localServer("")}).up()
	for _, end := range []func(){func() { s.kill("tools") }, func() { s.servers(object{"demo": localServer("changed")}).ok("servers") }, s.crash} {
		pid := s.tool("mcp__demo__pid", "{}").Output
		wantEqual(t, "the server lives", pidAlive(pid), true)
		end()
		eventually(t, "the server is gone", func() bool { return !pidAlive(pid) })
	}
}

func TestRemoteServers(t *testing.T) {
	s := patientStack(t)
	server := func(*http.Request) *mcp.Server { return testServer() }
	var streamable atomic.Pointer[mcp.StreamableHTTPHandler]
	streamable.Store(mcp.NewStreamableHTTPHandler(server, nil))
	sse := mcp.NewSSEHandler(server, nil)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer given-secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/sse":
			sse.ServeHTTP(w, r)
		default:
			streamable.Load().ServeHTTP(w, r)
		}
	}))
	t.Cleanup(site.Close)
	headers := object{"Authorization": "Bearer ${GIVEN_KEY}"}
	s.env = append(s.env, "GIVEN_KEY=given-secret")
	s.servers(object{
		"web": object{"type": "streamableHttp", "url": site.URL, "headers": headers},
		"old": object{"type": "sse", "url": site.URL + "/sse", "headers": headers}, "refused": object{"url": site.URL},
	}).up()
	wantEqual(t, "over HTTP", s.tool("mcp__web__echo", object{"text": "hi"}).Output, "hi")
	wantEqual(t, "over SSE", s.tool("mcp__old__echo", object{"text": "hi"}).Output, "hi")
	wantText(t, s.muyu("servers").stdout, "Unauthorized")

	streamable.Store(mcp.NewStreamableHTTPHandler(server, nil)) // it has forgotten the session
	wantEqual(t, "in a new session", s.tool("mcp__web__echo", object{"text": "hi"}).Output, "hi")
	s.down()
}

func TestBadServersAreExplained(t *testing.T) {
	s := patientStack(t).servers(object{
		"a": localServer("broken"), "b": object{"command": "no-such-program"}, "c": object{"command": "${NOT_SET_HERE}"},
		"d": object{"url": "example"}, "e": object{}, "f": object{"command": "no-such-program", "disabled": true},
	})
	s.env = append(s.env, "GIVEN_KEY=given-secret")
	s.up()
	var list api.SourceList
	s.must(json.Unmarshal([]byte(s.ok("servers", "--json")), &list))
	for i, want := range []string{"(exit code 3); it said: the key [hidden] is wrong", "no-such-program", "NOT_SET_HERE is not set", "http://", `"command" or a "url"`} {
		wantText(t, list.Sources[i].Problem, want)
	}
	wantEqual(t, "the last", list.Sources[5].State, api.SourceDisabled)
	wantEqual(t, "exit of muyu servers", s.muyu("servers").code, 1)
	s.session(event.Auto)

	for text, want := range map[string]string{
		"{\r\n\"mcpServers\": {,}}": "mcp.json: line 2", `{"servers":{}}`: `"mcpServers"`, `{"mcpServers":{"a":{"args":"-y"}}}`: "line 1: mcpServers.args cannot be a JSON string",
	} {
		s.must(os.WriteFile(s.home.Path("mcp.json"), []byte(text), 0o600))
		wantText(t, s.muyu("run", "go").stderr, want)
	}
	wantEqual(t, "a built-in tool meanwhile", s.tool("glob", object{"pattern": "*"}).Outcome, event.OK)
}
