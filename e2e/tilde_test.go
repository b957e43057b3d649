package e2e

import (
	"path/filepath"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

// PowerShell, cmd and MCP clients pass a tilde on as it is.
func TestCwdTakesATilde(t *testing.T) {
	s := newStack(t)
	s.write("项目/a", "")
	s.env = append(s.env, "HOME="+s.dir, "USERPROFILE="+s.dir)
	s.up()
	typed, folder := filepath.Join("~", "项目"), filepath.Join(s.dir, "项目")
	s.ok("run", "--cwd", typed, "go")
	wantEqual(t, "the session's folder", all[event.SessionStarted](s)[0].Body.Cwd, folder)
	s.ok("schedule", "add", "yearly", "@yearly", "--cwd", typed, "go")
	wantEqual(t, "the schedule's folder", all[event.ScheduleSet](s)[0].Body.Cwd, folder)
	s.ok("rule", "add", "watch", "--match", "x", "--cwd", typed, "go")
	wantEqual(t, "the rule's folder", all[event.RuleSet](s)[0].Body.Cwd, folder)
	wantText(t, s.fails("mcp", "--cwd", filepath.Join(typed, "none")), filepath.Join(folder, "none"))
}
