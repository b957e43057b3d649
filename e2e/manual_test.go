package e2e

import (
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
)

func TestAFoldersDirectCallsGoOnAfterARestartAndKeepTheirId(t *testing.T) {
	s := newStack(t).up()
	s.write("a.txt", "first")
	own := do(s, api.RunTool, api.RunRequest{Tool: "read", Args: asJSON(object{"path": "a.txt"}), Cwd: s.dir}).Session
	s.kill("agent")
	wantText(t, s.tool("write", object{"path": "a.txt", "content": "second"}).Output, "a.txt")
	s.ok("undo", "--step", "2")
	wantEqual(t, "a.txt", s.read("a.txt"), "first")

	status, body := s.fetch(s.request("ui", "POST", "/api/sessions", object{"session": own, "cwd": s.dir}))
	wantEqual(t, "status", status, 400)
	wantText(t, body, "direct tool calls")
	do(s, api.StartSession, api.StartRequest{Session: "manual-review", Cwd: s.dir})
}
