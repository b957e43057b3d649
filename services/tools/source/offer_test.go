package source

import (
	"flag"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestToolNamesAreValidAndStayDistinct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stem, ends := "mcp__"+rapid.String().Draw(t, "stem"), rapid.SliceOfNDistinct(rapid.String(), 2, 2, rapid.ID).Draw(t, "ends")
		if a, b := toolName(stem+ends[0]), toolName(stem+ends[1]); a == b || !event.ValidName(a) || !event.ValidName(b) {
			t.Fatalf("got %q and %q", a, b)
		}
	})
}
