package text

import (
	"sort"
	"strings"
)

// LF returns s with every CRLF as LF, which is how a model sees and writes text.
func LF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// Find returns the offsets in s at which part starts, without overlaps.
func Find(s, part string) []int {
	var found []int
	for at := 0; ; at += len(part) {
		i := strings.Index(s[at:], part)
		if i < 0 {
			return found
		}
		at += i
		found = append(found, at)
	}
}

// Splice puts next in the place of old at the given offsets of LF(s), where old
// and next are in LF form too. Lines that the two share keep their bytes, and
// each new line ends like the line that it replaces or comes before.
func Splice(s string, offsets []int, old, next string) string {
	returns := Find(s, "\r\n")
	for i := range returns {
		returns[i] -= i // its newline's offset in LF(s)
	}
	inS := func(offset int) int { return offset + sort.SearchInts(returns, offset) }

	a, b := Lines(old), Lines(next)
	starts := make([]int, len(a)+1)
	for i, line := range a {
		starts[i+1] = starts[i] + len(line)
	}
	hunks := diff(a, b)
	var out strings.Builder
	copied, lastNewline := 0, strings.LastIndexByte(s, '\n')
	newline := -1 // the one whose ending is followed
	for _, offset := range offsets {
		for _, h := range hunks {
			from := inS(offset + starts[h.Start])
			out.WriteString(s[copied:from])
			for i, line := range b[h.ReplStart:h.ReplEnd] {
				if at := inS(offset + starts[min(h.Start+i, max(h.Start, h.End-1))]); at > lastNewline {
					newline = lastNewline
				} else if at > newline {
					newline = at + strings.IndexByte(s[at:], '\n')
				}
				if newline > 0 && s[newline-1] == '\r' {
					line = strings.Replace(line, "\n", "\r\n", 1)
				}
				out.WriteString(line)
			}
			copied = inS(offset + starts[h.End])
		}
	}
	return out.String() + s[copied:]
}
