package e2e

import (
	"os"
	"strings"
	"testing"
)

func TestDemoNeedsNoKeyAndLeavesNothing(t *testing.T) {
	s := newStack(t)
	s.env = append(s.env, "MUYU_BASE_URL=", "MUYU_API_KEY=", "TMPDIR="+s.dir)
	r := s.muyu("demo")
	wantEqual(t, "exit; "+r.stderr, r.code, 0)
	wantText(t, r.stdout, "SCRIPTED", "That was the scripted tour")
	wantText(t, r.stderr, "It keeps time for those who work.", "✗ exit 1")
	wantEqual(t, "failures", strings.Count(r.stderr, "✗"), 1)
	left, err := os.ReadDir(s.dir)
	s.must(err)
	wantEqual(t, "files left", len(left), 0)
	wantEqual(t, "events in the user's own log", len(s.events()), 0)
}
