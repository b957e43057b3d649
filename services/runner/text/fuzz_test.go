package text

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzEdit decodes a file, replaces text in it, and encodes it again.
func FuzzEdit(f *testing.F) {
	f.Add([]byte("a\r\nb\nc\r\n"), "b\nc", "x\ny\n")
	f.Add([]byte(BOM+"\xd6\xd0 a\r\r\n"), "a", "\n")
	f.Add(UTF16LE.Encode("中\r\n😀\r\n"), "中\n", "文\n\n")
	f.Add(UTF16BE.Encode("a\n"), "a", "")
	f.Fuzz(func(t *testing.T, content []byte, old, next string) {
		s, encoding, ok := Decode(content)
		if !ok {
			return
		}
		if back := encoding.Encode(s); !bytes.Equal(back, content) {
			t.Fatalf("came back as %q", back)
		}
		view := LF(s)
		if old, next = LF(old), LF(next); old == "" || !utf8.ValidString(old) || !utf8.ValidString(next) {
			return
		}
		found := Find(view, old)
		got, want := Splice(s, found, old, next), strings.ReplaceAll(view, old, next)
		// An edit can bring a lone CR before an LF, and the two then read as one line ending.
		bare := strings.NewReplacer("\r", "")
		if bare.Replace(got) != bare.Replace(want) || !strings.Contains(view+next, "\r") && LF(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
		if same := Splice(s, found, old, old); same != s {
			t.Fatalf("an edit that changes nothing gave %q", same)
		}
		if !strings.Contains(s, "\r\n") && got != want {
			t.Fatalf("an LF file became %q", got)
		}
	})
}

// FuzzMerge takes each byte for a line, so that lines repeat as often as they can.
func FuzzMerge(f *testing.F) {
	f.Add("abc", "Abc", "abC", byte(0))
	f.Add("aabaa", "abaaa", "aab", byte(5))
	f.Fuzz(func(t *testing.T, x, y, z string, unended byte) {
		var texts [3]string
		for i, s := range []string{x, y, z} {
			var lines strings.Builder
			for _, b := range []byte(s) {
				lines.WriteString(string(rune('0'+int(b))) + "\n")
			}
			if texts[i] = lines.String(); unended>>i&1 == 1 {
				texts[i] = strings.TrimSuffix(texts[i], "\n")
			}
		}
		base, current, target := texts[0], texts[1], texts[2]
		for _, c := range [][3]string{{base, target, target}, {current, base, current}, {target, target, target}} {
			if got, conflict := Merge(base, c[0], c[1]); got != c[2] || conflict != 0 {
				t.Fatalf("%q with %q and %q gave %q, conflict %d", base, c[0], c[1], got, conflict)
			}
		}
		if p := Compare(base, target); len(Lines(base))+p.Added-p.Removed != len(Lines(target)) || (p.Text == "") != (base == target) {
			t.Fatalf("%+v does not lead to the target", p)
		}
		merged, conflict := Merge(base, current, target)
		if swapped, other := Merge(base, target, current); swapped != merged || (other == 0) != (conflict == 0) {
			t.Fatalf("%q one way, and %q the other", merged, swapped)
		}
		if conflict < 0 || conflict > len(Lines(current))+1 {
			t.Fatalf("a conflict at line %d", conflict)
		}
		if conflict != 0 {
			return
		}
		// No line is made up, none that only one side added is lost, and none that both dropped is kept.
		count := map[string][4]int{}
		for i, s := range []string{base, current, target, merged} {
			for line := range strings.Lines(s) {
				n := count[line]
				n[i]++
				count[line] = n
			}
		}
		for line, n := range count {
			if n[3] > n[1]+n[2] || n[3] < max(n[1], n[2])-n[0] {
				t.Fatalf("%q has %q %d times, from %v", merged, line, n[3], n[:3])
			}
		}
	})
}
