// Package untrusted marks text from the web, so that a model can tell it from its user's words.
package untrusted

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"net/url"
	"strings"
	"unicode"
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
	line := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// EscapeQuery encodes spaces, controls and Chinese text as a browser does; net/url leaves them raw.
func EscapeQuery(u *url.URL) {
	var query strings.Builder
	for _, b := range []byte(u.RawQuery) {
		if b <= ' ' || b > '~' || strings.IndexByte(`"<>`, b) >= 0 {
			fmt.Fprintf(&query, "%%%02X", b)
		} else {
			query.WriteByte(b)
		}
	}
	u.RawQuery = query.String()
}
