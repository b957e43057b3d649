package terminal

import (
	"strings"
	"testing"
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
