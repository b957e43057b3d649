package terminal

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestControlsAreShownNotObeyed(t *testing.T) {
	if got := Text("a\x1b]0;t\a\r\n\t木\rb\u009b\u202e"); got != "a␛]0;t␇\n\t木␍b\ufffd\ufffd" {
		t.Errorf("got %q", got)
	}
	if got := Line("一二\n三四五六", 5); got != "一二 三…" {
		t.Errorf("got %q", got)
	}
	var b strings.Builder
	if err := WriteJSON(&b, []byte("\"©\u009b2J\"")); err != nil || b.String() != "\"©\\u009b2J\"\n" {
		t.Errorf("got %q, %v", b.String(), err)
	}
}

func TestTableAlignsChinese(t *testing.T) {
	var b strings.Builder
	table := NewTable(&b)
	table.WriteString("木鱼\ta\nfishes\tb\n")
	if err := table.Flush(); err != nil || b.String() != "木鱼    a\nfishes  b\n" {
		t.Errorf("got %q, %v", b.String(), err)
	}
}

func FuzzText(f *testing.F) {
	for _, s := range []string{"a\x1b]0;t\a\r\n\t木\rb\u009b\u202e", "\x9b2J\xc2", strings.Repeat(" ", 100) + "rm", "e\u0301\t鱼\u2028\x7f"} {
		f.Add(s, uint8(5))
	}
	obeyed := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
	}
	f.Fuzz(func(t *testing.T, s string, size uint8) {
		text := Text(s)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, obeyed) || Text(text) != text ||
			utf8.RuneCountInString(text) != utf8.RuneCountInString(s)-strings.Count(s, "\r\n") {
			t.Errorf("Text gives %q", text)
		}
		width := int(size) + 1
		line, whole := Line(s, width), Text(strings.Join(strings.Fields(s), " "))
		shown, cut := strings.CutSuffix(line, "…")
		if utf8.RuneCountInString(line) > width || line != whole && (!cut || !strings.HasPrefix(whole, shown)) {
			t.Errorf("Line gives %q of %q", line, whole)
		}
		var written strings.Builder
		var got, want string
		quoted, _ := json.Marshal(s)
		_, _, _ = WriteJSON(&written, quoted), json.Unmarshal(quoted, &want), json.Unmarshal([]byte(written.String()), &got)
		if got != want || strings.ContainsFunc(written.String(), func(r rune) bool { return r != '\n' && r != 0x7f && unicode.IsControl(r) }) {
			t.Errorf("WriteJSON gives %q", written.String())
		}
	})
}
