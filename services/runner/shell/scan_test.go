package shell

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLinesAreGivenWholeAndOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var o output
		var written, given string
		var from int64
		for _, chunk := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "\n", "b\nc", "\xe6\x9c", "\xa8", "木\n"})).Draw(t, "chunks") {
			for r := strings.NewReader(chunk); r.Len() > 0; {
				_, _ = o.fill(r)
			}
			p := o.lines(from, false)
			written, given, from = written+chunk, given+string(p.text), p.to
			if want := written[:strings.LastIndex(written, "\n")+1]; given != want {
				t.Fatalf("got %q, want %q", given, want)
			}
		}
		_, _ = o.fill(strings.NewReader(""))
		if given += string(o.lines(from, true).text); given != written {
			t.Fatalf("at the end, got %q, want %q", given, written)
		}
	})
}

func TestALongLineIsGivenInPieces(t *testing.T) {
	for size := 128<<10 - 1; size < 128<<10+5; size++ {
		var o output
		line := strings.Repeat("x", size) + "\n"
		feed(&o, []byte(line))
		first := o.lines(0, false)
		if rest := o.lines(first.to, false); len(first.text) != 128<<10 || string(first.text)+string(rest.text) != line {
			t.Errorf("a line of %d bytes came as %d and %d", size, len(first.text), len(rest.text))
		}
	}
}
