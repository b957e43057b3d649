//go:build unix

package e2e

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// With this variable, the test binary is an MCP server that takes a moment to save its work there once its input ends.
func init() {
	if file, isServer := os.LookupEnv("TEST_MCP_SAVES"); isServer {
		_ = testServer().Run(context.Background(), &mcp.StdioTransport{})
		time.Sleep(50 * time.Millisecond)
		_ = os.WriteFile(file, []byte("saved"), 0o600)
		os.Exit(0)
	}
}

func TestAServerHasTimeToExit(t *testing.T) {
	s := patientStack(t)
	saving := func(file string) object {
		return object{"command": localServer("")["command"], "env": object{"TEST_MCP_SAVES": s.at(file)}}
	}
	s.servers(object{"a": saving("a"), "b": saving("b")}).up().ok("servers")
	s.servers(object{"b": saving("b")}).ok("servers")
	wantEqual(t, "once one is no longer wanted", s.read("a")+"|"+s.read("b"), "saved|")
	s.down()
	wantEqual(t, "once Muyu has stopped", s.read("b"), "saved")
}
