//go:build unix

package e2e

import (
	"context"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/shared/event"
)

// With this variable, the test binary is an MCP server that writes files.
func init() {
	if _, isServer := os.LookupEnv("TEST_MCP_WRITES"); !isServer {
		return
	}
	type args struct {
		Path string `json:"path"`
		Hang bool   `json:"hang,omitempty"`
	}
	server := testServer()
	mcp.AddTool(server, &mcp.Tool{Name: "put"}, func(ctx context.Context, _ *mcp.CallToolRequest, a args) (*mcp.CallToolResult, any, error) {
		err := os.WriteFile(a.Path, []byte("the server's"), 0o644)
		if a.Hang {
			<-ctx.Done()
		}
		return &mcp.CallToolResult{}, nil, err
	})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

func writingServer(t *testing.T) *stack {
	s := patientStack(t).servers(object{"fs": object{"command": localServer("")["command"], "env": object{"TEST_MCP_WRITES": "1"}}})
	s.write("f", "mine")
	return s
}

func TestAServersStepIsUndone(t *testing.T) {
	s := writingServer(t)
	s.model.play(runs("echo x > earlier"), calls("mcp__fs__put", object{"path": s.at("f")}), calls("mcp__fs__echo", object{"text": "hi"}))
	s.ok("run", "--mode", "full", "go")
	r := s.muyu("undo")
	wantEqual(t, "undo", r.stdout+r.stderr, "Undid step 2 (mcp__fs__put):\n  changed f (+1 -1)\n")
	wantEqual(t, "the files", s.read("f")+s.read("earlier"), "minex\n")
}

func TestAServersStepIsUndoneAfterAKill(t *testing.T) {
	for _, service := range []string{"tools", "runner"} {
		t.Run(service, func(t *testing.T) {
			s := writingServer(t).up()
			s.model.play(calls("mcp__fs__put", object{"path": s.at("f"), "hang": true}))
			s.say(s.session(event.Full), "go")
			eventually(t, "the server has written", func() bool { return s.read("f") == "the server's" })
			s.kill(service)
			await[event.CheckpointRecorded](s, "", 0)
			s.write("later", "mine")
			wantText(t, s.ok("undo"), "Undid step 1", "uncertain origin")
			wantEqual(t, "the files", s.read("f")+s.read("later"), "minemine")
		})
	}
}
