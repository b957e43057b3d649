package shell

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// escapes matches a bell, and a terminal's control sequences, strings and short escapes.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\a|\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])`)
})

// plain turns output into text, much as a terminal would leave it. A run of
// bytes that are not text becomes one replacement character.
func plain(raw []byte) string {
	if bytes.ContainsAny(raw, "\a\x1b") {
		raw = escapes().ReplaceAll(raw, nil)
	}
	text := make([]byte, 0, len(raw))
	line, returned := 0, false
	for _, b := range raw {
		switch {
		case b == '\r':
			returned = true
			continue
		case b == '\n':
			line = len(text) + 1
		case returned: // a progress bar draws over its line
			text = text[:line]
		}
		if returned = false; b < ' ' && b != '\n' && b != '\t' {
			b = 0xff
		}
		text = append(text, b)
	}
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

// withLine adds more to text, on a line of its own.
func withLine(text, more string) string {
	if text == "" || more == "" || strings.HasSuffix(text, "\n") {
		return text + more
	}
	return text + "\n" + more
}

// firstLine shortens a command to what names it in a list.
func firstLine(command string) string {
	command = strings.TrimSpace(plain([]byte(command)))
	line, _, _ := strings.Cut(command, "\n")
	if runes := []rune(line); len(runes) > 80 {
		line = string(runes[:80])
	}
	if line != command {
		line += "…"
	}
	return line
}
