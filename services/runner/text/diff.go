package text

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// MaxLines is the most lines that a text to compare, splice or merge may have. Each takes over 100 bytes meanwhile.
const MaxLines = 2_000_000

// TooLong reports whether a text has more than MaxLines.
func TooLong(s string) bool { return strings.Count(strings.TrimSuffix(s, "\n"), "\n") >= MaxLines }

// Lines splits text after each newline.
func Lines(s string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(s, "\n")+1), strings.Lines(s))
}

// diff returns the runs of lines that differ, in order. The library gives up
// on the best answer after 100 differences, so lines that occur once on each
// side first cut the problem into small ones.
func diff(a, b []string) []lcs.Diff {
	var hunks []lcs.Diff
	i, j := 0, 0
	for _, at := range append(anchors(a, b), [2]int{len(a), len(b)}) {
		if !slices.Equal(a[i:at[0]], b[j:at[1]]) {
			for _, d := range lcs.DiffLines(a[i:at[0]], b[j:at[1]]) {
				hunks = append(hunks, lcs.Diff{Start: i + d.Start, End: i + d.End, ReplStart: j + d.ReplStart, ReplEnd: j + d.ReplEnd})
			}
		}
		i, j = at[0]+1, at[1]+1
	}
	return hunks
}

// narrowDiff spares diff the lines before and after all changes. It is not for merging: among
// repeated lines, the place that it gives a change depends on the file's other changes.
func narrowDiff(a, b []string) []lcs.Diff {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	for same < min(len(a), len(b)) && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	hunks := diff(a[same:], b[same:])
	for i, d := range hunks {
		hunks[i] = lcs.Diff{Start: same + d.Start, End: same + d.End, ReplStart: same + d.ReplStart, ReplEnd: same + d.ReplEnd}
	}
	return hunks
}

// anchors returns the longest series of pairs of unique lines that is in order on both sides.
func anchors(a, b []string) [][2]int {
	type tally struct{ inA, inB, j int32 }
	counts := make(map[string]tally, len(a))
	for _, line := range a {
		counts[line] = tally{inA: counts[line].inA + 1}
	}
	for j, line := range b {
		if t := counts[line]; t.inA == 1 {
			counts[line] = tally{1, t.inB + 1, int32(j)}
		}
	}
	type link struct{ i, j, previous int32 }
	links := make([]link, 1, 1+min(len(a), len(b)))
	ends := make([]int32, 1, cap(links)) // ends[n] is the link that ends the best series of length n
	for i, line := range a {
		t := counts[line]
		if t.inB != 1 {
			continue
		}
		n := 1 + sort.Search(len(ends)-1, func(n int) bool { return links[ends[n+1]].j > t.j })
		links = append(links, link{int32(i), t.j, ends[n-1]})
		if n == len(ends) {
			ends = append(ends, 0)
		}
		ends[n] = int32(len(links) - 1)
	}
	series := make([][2]int, len(ends)-1)
	for n, at := len(series)-1, ends[len(ends)-1]; n >= 0; n, at = n-1, links[at].previous {
		series[n] = [2]int{int(links[at].i), int(links[at].j)}
	}
	return series
}

// Patch is the hunks of a unified diff, without the lines that name the files.
type Patch struct {
	Text           string
	Added, Removed int
}

const contextLines = 3

// Compare returns the patch from one text to another. The library's own
// printer takes time that grows with the square of the file.
func Compare(before, after string) Patch {
	a, b := Lines(before), Lines(after)
	var p Patch
	var out strings.Builder
	show := func(sign byte, lines []string) {
		for _, line := range lines {
			out.WriteByte(sign)
			out.WriteString(line)
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	for rest := narrowDiff(a, b); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Start-rest[n-1].End <= 2*contextLines {
			n++
		}
		first, last := rest[0], rest[n-1]
		lead, trail := min(first.Start, contextLines), min(len(a)-last.End, contextLines)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(first.Start-lead, last.End+trail), span(first.ReplStart-lead, last.ReplEnd+trail))
		at := first.Start - lead
		for _, h := range rest[:n] {
			show(' ', a[at:h.Start])
			show('-', a[h.Start:h.End])
			show('+', b[h.ReplStart:h.ReplEnd])
			p.Removed += h.End - h.Start
			p.Added += h.ReplEnd - h.ReplStart
			at = h.End
		}
		show(' ', a[at:at+trail])
		rest = rest[n:]
	}
	p.Text = out.String()
	return p
}

func span(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}
