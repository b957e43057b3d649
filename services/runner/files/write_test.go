package files

import (
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/shared/api"
)

func TestTooManyLinesAreRefused(t *testing.T) {
	_, err := (tools{}).write(t.Context(), api.Call{Cwd: t.TempDir()}, writeArgs{"f", strings.Repeat("\n", text.MaxLines+1)})
	if err == nil || explain(err).Code != "too_large" {
		t.Error(err)
	}
}
