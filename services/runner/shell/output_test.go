package shell

import (
	"bytes"
	"flag"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func seeded(t *testing.T, property func(*rapid.T)) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

// feed gives o some bytes without ending it.
func feed(o *output, b []byte) {
	for r := bytes.NewReader(b); r.Len() > 0; {
		_, _ = o.fill(r)
	}
}

// The text has a period that divides none of the buffer's sizes.
const period = "一二三 abc 木鱼🐟 12345\n"

func TestOutputKeepsItsStartAndItsEnd(t *testing.T) {
	text := bytes.Repeat([]byte(period), 5<<20/len(period))
	seeded(t, func(t *rapid.T) {
		var o output
		size := 0
		for _, n := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(0, 9), rapid.IntRange(keptHead-9, keptHead)), 0, 4).Draw(t, "writes") {
			feed(&o, text[size:size+n])
			size += n
		}
		from := rapid.Int64Range(0, int64(size)).Draw(t, "from")
		if rapid.Bool().Draw(t, "from the end") {
			from = int64(size) - from
		}
		p := o.read(from, shown)
		if !bytes.Equal(p.text, text[p.from:p.to]) || p.from < from {
			t.Fatalf("wrong bytes at %d to %d", p.from, p.to)
		}
		if kept := from < keptHead || from >= int64(size)-keptTail; kept && p.from != from {
			t.Fatalf("asked for %d, got %d", from, p.from)
		}
		if o.memory() > keptHead+ringSize {
			t.Fatalf("holds %d bytes", o.memory())
		}
	})
}

func TestReadingAsItComesLosesNothing(t *testing.T) {
	text := []byte(strings.Repeat(period, 4000))
	seeded(t, func(t *rapid.T) {
		var o output
		var size int
		var cursor int64
		for _, n := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(0, 9), rapid.IntRange(shown-9, shown+9)), 0, 5).Draw(t, "writes") {
			feed(&o, text[size:size+n])
			size += n
			e := o.since(cursor, "j1")
			switch {
			case strings.ContainsRune(e.text, utf8.RuneError), int64(size)-e.next >= utf8.UTFMax:
				t.Fatalf("a character is cut, or %d of %d bytes are read", e.next, size)
			case e.omitted == 0 && e.text != string(text[cursor:e.next]):
				t.Fatalf("wrong text from %d to %d", cursor, e.next)
			case len(e.text) > shown+100:
				t.Fatalf("%d bytes are shown", len(e.text))
			}
			cursor = e.next
		}
	})
}

func TestPagesCoverAllThatIsKept(t *testing.T) {
	var o output
	feed(&o, bytes.Repeat([]byte(period), 4<<20/len(period)))
	_, _ = o.fill(strings.NewReader(""))
	var omitted int64
	for from := int64(0); from < o.size; {
		e := o.page(from)
		if more := strings.Contains(e.text, "go on with offset"); e.next <= from || more != (e.next < o.size) {
			t.Fatalf("the page from %d ends at %d of %d, and says more: %v", from, e.next, o.size, more)
		}
		from, omitted = e.next, omitted+e.omitted
	}
	if lost := o.size - keptHead - keptTail; omitted < lost || omitted > lost+utf8.UTFMax {
		t.Errorf("%d bytes omitted, want %d", omitted, lost)
	}
}

func TestPlain(t *testing.T) {
	for raw, want := range map[string]string{
		"a\tb\r\nc\r\r\n":                       "a\tb\nc\n",
		"kept\n 10%\r 99%\r100%\r":              "kept\n100%",
		"\x1b[1;31mred\x1b[0m\x1b(B\x1b[?25l\a": "red",
		"\x1b]0;title\atext\x1b]8;;x\x1b\\":     "text",
		"a\x00\x00b\xff\xfec\x1b":               "a\uFFFDb\uFFFDc\uFFFD",
	} {
		if got := plain([]byte(raw)); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
	seeded(t, func(t *rapid.T) {
		if text := plain(rapid.SliceOf(rapid.Byte()).Draw(t, "raw")); !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\x1b\r") {
			t.Fatalf("got %q", text)
		}
	})
}

func BenchmarkOutput(b *testing.B) {
	var o output
	flood := bytes.NewReader(make([]byte, readSize))
	b.SetBytes(readSize)
	for b.Loop() {
		for _, _ = flood.Seek(0, io.SeekStart); flood.Len() > 0; {
			_, _ = o.fill(flood)
		}
	}
}

// FuzzOutput cleans output, whole and as it comes in two parts.
func FuzzOutput(f *testing.F) {
	f.Add([]byte("\x1b[1;31m红\x1b[0m\r\n 10%\r100%\n\x1b]0;title\a\xff\x00"), uint(9))
	f.Fuzz(func(t *testing.T, raw []byte, cut uint) {
		text := plain(raw)
		control := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }
		if !utf8.ValidString(text) || strings.ContainsFunc(text, control) || len(text) > 3*len(raw) || plain([]byte(text)) != text {
			t.Fatalf("got %q", text)
		}
		if utf8.Valid(raw) && !bytes.ContainsFunc(raw, control) && text != string(raw) {
			t.Fatalf("clean text became %q", text)
		}
		var byLine strings.Builder
		for line := range bytes.Lines(raw) {
			byLine.WriteString(plain(line))
		}
		if byLine.String() != text {
			t.Fatalf("line by line it is %q, and whole %q", byLine.String(), text)
		}
		if len(raw) > shown {
			return
		}
		var o output
		cut %= uint(len(raw) + 1)
		feed(&o, raw[:cut])
		first := o.read(0, shown)
		feed(&o, raw[cut:])
		_, _ = o.fill(strings.NewReader(""))
		if rest := o.read(first.to, shown); string(first.text)+string(rest.text) != string(raw) || utf8.Valid(raw) && !utf8.Valid(first.text) {
			t.Fatalf("read as %q and %q", first.text, rest.text)
		}
	})
}
