package files

import (
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/shared/api"
)

func TestTooManyLinesAreRefused(t *testing.T) {
	most := strings.Repeat("\n", 2_000_000)
	if text.TooLong(most) {
		t.Error("2,000,000 lines are too many")
	}
	for _, last := range []string{"\n", "unended"} {
		_, err := (tools{}).write(t.Context(), api.Call{Cwd: t.TempDir()}, writeArgs{"f", most + last})
		if err == nil || explain(err).Code != "too_large" {
			t.Errorf("%q: %v", last, err)
		}
	}
}
