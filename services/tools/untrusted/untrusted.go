// Package untrusted marks text from the web, so that a model can tell it from its user's words.
package untrusted

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"strings"
)

//go:embed untrusted.md
var warning string

// Mark encloses text in tags that bear its hash. A text cannot contain its
// own hash, so it cannot close the tag early, and needs no escaping.
func Mark(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s\n<untrusted-%x>\n%s\n</untrusted-%[2]x>", strings.TrimSpace(warning), sum[:8], text)
}

// Line makes one line of at most limit characters out of a title or a snippet.
func Line(text string, limit int) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}
