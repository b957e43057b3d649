package text

import (
	"cmp"
	"slices"
	"strings"
)

// Merge applies to current the change that leads from base to target. If both
// changed the same lines, it returns instead the number of the first in current.
func Merge(base, current, target string) (merged string, conflict int) {
	type hunk struct {
		start, end int
		lines      []string
		current    bool
	}
	old := Lines(base)
	var hunks []hunk
	for i, side := range [][]string{Lines(current), Lines(target)} {
		for _, d := range diff(old, side) {
			hunks = append(hunks, hunk{d.Start, d.End, side[d.ReplStart:d.ReplEnd], i == 0})
		}
	}
	slices.SortStableFunc(hunks, func(a, b hunk) int { return cmp.Or(a.start-b.start, a.end-b.end) })

	lineInCurrent := func(at int) int {
		line := at + 1
		for _, h := range hunks {
			if h.current && h.start < at && h.end <= at {
				line += len(h.lines) - (h.end - h.start)
			} else if h.current && h.start < at { // the place is among the lines that it replaced
				line -= max(0, at-h.start-len(h.lines))
			}
		}
		return line
	}
	var out []string
	last := hunk{start: -1}
	for _, h := range hunks {
		samePlace := h.start == last.start && h.end == last.end
		if samePlace && slices.Equal(h.lines, last.lines) {
			continue
		}
		out = append(out, old[last.end:max(last.end, h.start)]...)
		unended := len(h.lines) > 0 && len(out) > 0 && !strings.HasSuffix(out[len(out)-1], "\n")
		if samePlace || h.start < last.end || unended {
			return "", lineInCurrent(h.start)
		}
		out, last = append(out, h.lines...), h
	}
	return strings.Join(append(out, old[last.end:]...), ""), 0
}
