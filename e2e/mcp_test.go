package e2e

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/shared/event"
)

// mcpClient is the official SDK's client, on `muyu mcp`.
type mcpClient struct {
	*mcp.ClientSession
	s        *stack
	server   *os.Process
	progress atomic.Int64
}

func startMCP(s *stack, args ...string) *mcpClient {
	c := &mcpClient{s: s}
	cmd := s.command(append([]string{"mcp"}, args...)...)
	cmd.Stderr = s.t.Output()
	var err error
	c.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { c.progress.Add(1) },
	}).Connect(s.ctx(), &mcp.CommandTransport{Command: cmd, TerminateDuration: patience}, nil)
	s.must(err)
	c.server = cmd.Process
	s.t.Cleanup(func() { _ = c.Close() })
	return c
}

func (c *mcpClient) names() string {
	list, err := c.ListTools(c.s.ctx(), nil)
	c.s.must(err)
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

// call returns a result's text, and the job that it names.
func (c *mcpClient) call(tool string, args object, fails bool) (text, job string) {
	c.s.t.Helper()
	result, err := c.CallTool(c.s.ctx(), &mcp.CallToolParams{Name: tool, Arguments: args})
	c.s.must(err)
	text = result.Content[0].(*mcp.TextContent).Text
	wantEqual(c.s.t, "isError for "+text, result.IsError, fails)
	var structured struct {
		Data struct {
			Job string `json:"session_id"`
		}
	}
	c.s.must(json.Unmarshal(event.JSON(result.StructuredContent), &structured))
	return text, structured.Data.Job
}

// begin starts a command that goes on until the file "release" exists, and returns once it runs.
func (c *mcpClient) begin(ctx context.Context, name string) <-chan error {
	params := &mcp.CallToolParams{Name: "shell", Arguments: object{"timeout_s": 600, "command": "echo x > " + name + "; until [ -e release ]; do sleep 0.05; done"}}
	params.SetProgressToken(name)
	ended := make(chan error, 1)
	go func() {
		_, err := c.CallTool(ctx, params)
		ended <- err
	}()
	eventually(c.s.t, name+" runs", func() bool { return c.s.read(name) != "" })
	return ended
}

func TestMCPOffersOneShellWhoseCallsAreEvents(t *testing.T) {
	s := newStack(t).up()
	s.env = append(s.env, "LENT=木鱼")
	s.write("sub/file", "")
	c := startMCP(s, "--cwd", "sub")
	wantEqual(t, "tools", c.names(), "shell")
	text, _ := c.call("shell", object{"command": "echo $LENT-$MUYU_API_KEY; ls", "session_id": "", "tty": false, "offset": 0, "action": "read"}, false)
	wantEqual(t, "output", strings.TrimSpace(text), "木鱼-\nfile")
	text, _ = c.call("shell", object{"command": "exit 3"}, true)
	wantText(t, text, "exit 3")
	wantEqual(t, "events", types(s.events("--type", "tool.*")), "tool.requested tool.started tool.finished tool.requested tool.started tool.finished")

	for want, args := range map[string]object{
		`"command" is required`: nil,
		`unknown field "cmd"`:   {"cmd": "ls"},
		"not both":              {"command": "ls", "session_id": "j"},
		"there is no job":       {"session_id": "j"},
	} {
		text, _ := c.call("shell", args, true)
		wantText(t, text, want)
	}
	if _, err := c.CallTool(s.ctx(), &mcp.CallToolParams{Name: "job", Arguments: object{"action": "list"}}); err == nil {
		t.Error("a tool that is not offered was called")
	}
	s.must(c.Close())
}

func TestMCPFollowsJobsWithItsOneTool(t *testing.T) {
	s := newStack(t).configure("[shell]\njob_after_s = 1").up()
	c := startMCP(s)
	text, slow := c.call("shell", object{"command": "until [ -e release ]; do sleep 0.05; done; echo finished"}, false)
	wantText(t, text, `call shell with {"session_id":"`+slow+`"`)
	s.write("release", "")
	text, _ = c.call("shell", object{"session_id": slow, "action": "read", "timeout_s": 60}, false)
	wantText(t, text, "finished")

	_, job := c.call("shell", object{"command": "while read x; do echo got $x; done", "background": true}, false)
	s.must(c.Close())
	c = startMCP(s) // the job outlasts its server
	text, _ = c.call("shell", object{"session_id": job, "action": "write", "input": "it\n", "until": "got", "timeout_s": 60}, false)
	wantText(t, text, "got it")
	c.call("shell", object{"session_id": job, "action": "kill"}, false)
	text, _ = c.call("shell", object{"action": "list"}, false)
	wantText(t, text, "No job")
}

func TestMCPCancellationStopsOnlyItsCall(t *testing.T) {
	s := newStack(t).up()
	c := startMCP(s)
	first := c.begin(s.ctx(), "first")
	ctx, cancel := context.WithCancel(s.ctx())
	go func() {
		_, _ = c.CallTool(ctx, &mcp.CallToolParams{Name: "shell", Arguments: object{"command": "sleep 600", "timeout_s": 600}})
	}()
	eventually(t, "both are asked for", func() bool { return len(all[event.ToolRequested](s)) == 2 })
	cancel()
	_, finished := await[event.ToolFinished](s, "", 0)
	wantEqual(t, "the cancelled call", finished.Call, all[event.ToolRequested](s)[1].Call)
	eventually(t, "progress is reported", func() bool { return c.progress.Load() > 0 })
	s.write("release", "")
	s.must(<-first)
	wantEqual(t, "outcomes", outcomes(s), "cancelled ok")
}

func TestMCPCallEndsWithItsServer(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, os.Kill} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newStack(t).up()
			c := startMCP(s)
			ended := c.begin(s.ctx(), "running")
			s.must(c.server.Signal(signal))
			_, finished := await[event.ToolFinished](s, "", 0)
			wantEqual(t, "outcome", finished.Outcome, event.Cancelled)
			t.Log("the client saw:", <-ended)
		})
	}
}

func TestMCPServerEndsWithItsInput(t *testing.T) {
	s := newStack(t).up()
	cmd := s.command("mcp")
	input, err := cmd.StdinPipe()
	s.must(err)
	server := s.launch(cmd)
	_, err = input.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"shell","arguments":{"command":"sleep 600","timeout_s":600}}}
`))
	s.must(err)
	await[event.ToolStarted](s, "", 0)
	s.must(input.Close())
	r := server.wait()
	wantEqual(t, "exit; "+r.stderr, r.code, 0)
	wantEqual(t, "outcomes", outcomes(s), "cancelled")
}

func TestMCPOffersMoreToolsAndPowerShell(t *testing.T) {
	need(t, "pwsh")
	s := newStack(t).configure("[shell]\nprogram = 'pwsh'")
	c := startMCP(s, "--tools", "job,shell, muyu_strike")
	wantEqual(t, "tools", strings.Join(slices.Sorted(strings.FieldsSeq(c.names())), " "), "job muyu_strike powershell")
	text, _ := c.call("powershell", object{"command": "'木鱼'.Length * 21"}, false)
	wantText(t, text, "42")
	text, _ = c.call("job", object{"action": "list"}, false)
	wantText(t, text, "No job")
	wantText(t, s.muyu("mcp", "--tools", "nope").stderr, `no tool named "nope"; the tools are`)
}
