// Package terminal keeps other people's text from giving orders to a terminal.
package terminal

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text shows control characters, other than line ends and tabs, instead of
// obeying them. So too those that reorder text, which can disguise a command.
func Text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r < ' ':
			return '␀' + r
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line is Text on one line of at most width characters.
func Line(s string, width int) string {
	var runes []rune
	for word := range strings.FieldsSeq(s) {
		if len(runes) > width {
			break
		} else if len(runes) > 0 {
			runes = append(runes, ' ')
		}
		runes = append(runes, []rune(Text(word[:min(len(word), utf8.UTFMax*(width+1))]))...)
	}
	if len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return string(runes)
}

// WriteJSON writes a line of JSON. It escapes the controls U+0080 to U+009F, which JSON lets through.
func WriteJSON(w io.Writer, line []byte) error {
	if bytes.IndexByte(line, 0xc2) >= 0 {
		var safe []byte
		for _, r := range string(line) {
			if r >= 0x80 && r <= 0x9f {
				safe = fmt.Appendf(safe, `\u%04x`, r)
			} else {
				safe = append(safe, string(r)...)
			}
		}
		line = safe
	}
	if _, err := w.Write(line); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}
