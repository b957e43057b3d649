package files

import (
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
)

func TestAGlobThatWouldNeverEndIsRefused(t *testing.T) {
	call := api.Call{Cwd: t.TempDir()}
	for pattern, ok := range map[string]bool{
		strings.Repeat("{,}", 12) + "x": true, strings.Repeat("{,}", 60) + "x": false, strings.Repeat("?", maxPattern): true, strings.Repeat("?", 1<<20): false,
	} {
		if _, err := (tools{}).glob(t.Context(), call, globArgs{pattern}); (err == nil) != ok {
			t.Errorf("%.40s: %v", pattern, err)
		}
	}
}
