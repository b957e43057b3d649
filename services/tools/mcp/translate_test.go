package mcp

import (
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestADescriptionIsCutAtFourKiB(t *testing.T) {
	start := strings.Repeat("x", 4<<10-1)
	for end, want := range map[string]string{"a": "a", "ab": "a", "木": ""} {
		if got := describe(&sdk.Tool{Description: start + end}).Description; got != start+want {
			t.Errorf("with %q at its end, it has %d bytes", end, len(got))
		}
	}
}
