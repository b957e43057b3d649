package e2e

import (
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

// They are valid JSON by themselves, but not inside an offer or an approval.
func TestArgumentsNestedTooDeepToPassOnFailTheirCall(t *testing.T) {
	s := newStack(t)
	nested := func(depth int) string {
		return `{"command":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	s.model.play(reply{calls: []call{{"glob", nested(10_000)}, {"shell", nested(9998)}, {"glob", nested(9900)}}})
	s.ok("run", "--mode", "ask", "go")
	results := s.model.lastRequest().texts("tool")
	wantText(t, results[0], "nested more than 9900")
	wantText(t, results[1], "nested more than 9900")
	wantText(t, results[2], "unknown field")
	wantEqual(t, "calls that ran", len(all[event.ToolStarted](s)), 1)
}
