package text

import (
	"bytes"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func joined(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30), func(s []string) string { return strings.Join(s, "") })
}

func TestDecodingLosesNoByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mark := rapid.SampledFrom([]Encoding{Plain, UTF8, UTF16LE, UTF16BE}).Draw(t, "mark")
		content := []byte(string(mark) + joined("a\x00", "\x00a", "ab", "\xd8\xd8", "\xdc\xdc", "\xff\xfe", BOM).Draw(t, "content"))
		if s, e, ok := Decode(content); ok && !bytes.Equal(e.Encode(s), content) {
			t.Fatalf("%q came back as %q", content, e.Encode(s))
		}
		if s, e, ok := Decode(mark.Encode("a中😀\n")); s != "a中😀\n" || e != mark || !ok {
			t.Fatalf("decoded %q as %q", s, e)
		}
	})
}

func TestSpliceChangesNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := "a" + joined("a", "b", "\xd6", "\n", "\r\n").Draw(t, "file")
		view := LF(s)
		from := rapid.IntRange(0, len(view)-1).Draw(t, "from")
		old := view[from:rapid.IntRange(from+1, len(view)).Draw(t, "to")]
		next := joined("a", "b", "X", "\n").Draw(t, "new")
		if got := Splice(s, Find(view, old), old, next); LF(got) != strings.ReplaceAll(view, old, next) {
			t.Fatalf("all: got %q", got)
		}
		got, before, after := Splice(s, []int{from}, old, next), Lines(s)[:strings.Count(view[:from], "\n")], Lines(s)
		after = after[min(len(after), strings.Count(view[:from+len(old)], "\n")+1):]
		if !strings.HasPrefix(got, strings.Join(before, "")) || !strings.HasSuffix(got, strings.Join(after, "")) {
			t.Fatalf("other lines changed: %q", got)
		}
		if crlf := strings.ReplaceAll(view, "\n", "\r\n"); crlf != view {
			if got = Splice(crlf, []int{from}, old, next); strings.Count(got, "\n") != strings.Count(got, "\r\n") {
				t.Fatalf("a CRLF file became mixed: %q", got)
			}
		}
	})
}

func TestAPatchLeadsFromOneTextToTheOther(t *testing.T) {
	texts := joined("a\n", "b\n", "c\n", "d\n", "e\n", "f\n", "g\n", "h\n")
	rapid.Check(t, func(t *rapid.T) {
		a, b := "top\n"+texts.Draw(t, "a"), "top\n"+texts.Draw(t, "b")
		p, old, at := Compare(a, b), Lines(a), 0
		var got []string
		for line := range strings.Lines(p.Text) {
			switch line[0] {
			case '@':
				var from, to int
				_, _ = fmt.Sscanf(line, "@@ -%d", &from)
				_, _ = fmt.Sscanf(strings.Fields(line)[2], "+%d", &to)
				if got, at = append(got, old[at:from-1]...), from-1; len(got) != to-1 {
					t.Fatalf("%q is misnumbered", line)
				}
			case ' ':
				got, at = append(got, line[1:]), at+1
			case '-':
				at++
			case '+':
				got = append(got, line[1:])
			}
		}
		if got = append(got, old[at:]...); strings.Join(got, "") != b || len(old)+p.Added-p.Removed != len(got) {
			t.Fatalf("%+v gives %q", p, got)
		}
	})
}

func TestMerge(t *testing.T) {
	for _, c := range []struct {
		base, current, target, want string
		conflict                    int
	}{
		{"a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n", 0},
		{"a\nb\n", "a\nB\n", "a\nB\n", "a\nB\n", 0},
		{"a\nb\n", "0\na\nX\n", "a\nB\n", "", 3},
		{"a\nb\n", "a\nX\nb\n", "a\nY\nb\n", "", 2},
		{"a\nb\nc\n", "a\nb\nX\nc\n", "a\n", "", 3},
		{"a\nb\n", "a\nB", "a\nb\nc\n", "", 3},
		{"a\nb\n", "a\nb\nmine\n", "a\n", "a\nmine\n", 0},
	} {
		if got, line := Merge(c.base, c.current, c.target); got != c.want || line != c.conflict {
			t.Errorf("%+v: got %q, line %d", c, got, line)
		}
	}
}

func TestChangesToDifferentLinesMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base, current, target, both string
		for i, who := range rapid.SliceOfN(rapid.IntRange(0, 4), 0, 600).Draw(t, "edits") {
			line, edited := fmt.Sprintln("line", i), strings.Repeat(fmt.Sprintln("edited", i), who%2)
			base += line
			switch who {
			case 0:
				current, target, both = current+line, target+line, both+line
			case 1, 2:
				current, target, both = current+edited, target+line, both+edited
			default:
				current, target, both = current+line, target+edited, both+edited
			}
		}
		if got, line := Merge(base, current, target); got != both || line != 0 {
			t.Fatalf("conflict at %d, or wrong: %q", line, got)
		}
	})
}

func TestManyScatteredChangesStaySeparate(t *testing.T) {
	var a, b []string
	for i := range 20_000 {
		a, b = append(a, fmt.Sprintln(i), "}\n"), append(b, fmt.Sprintln(i), "}\n")
		if i%10 == 0 {
			b[2*i] = fmt.Sprintln("changed", i)
		}
	}
	if p := Compare(strings.Join(a, ""), strings.Join(b, "")); p.Added != 2000 || p.Removed != 2000 {
		t.Errorf("+%d -%d", p.Added, p.Removed)
	}
}

func TestOneChangeAmongTheMostLinesTakesLittleMemory(t *testing.T) {
	var lines []byte
	for i := range int64(MaxLines) {
		lines = append(strconv.AppendInt(lines, i, 10), '\n')
	}
	a := string(lines)
	b := strings.Replace(a, "\n1000\n", "\nchanged\n", 1)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	p := Compare(a, b)
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; !strings.HasPrefix(p.Text, "@@ -998,7 +998,7 @@") || taken > 80<<20 {
		t.Errorf("got %.200q, with %d bytes", p.Text, taken)
	}
}
