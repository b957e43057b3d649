package provider

import (
	"io"
	"strings"
	"testing"
)

func TestScreen(t *testing.T) {
	for text, want := range map[string]string{
		"a < b, <i>, 木<鱼": "a < b, <i>, 木<鱼", "Now <｜DSML｜invoke>ls": "Now ", "x</||DSML|| calls> y": "x", "ends in <": "ends in ",
	} {
		var shown strings.Builder
		screen := &Screen{Out: &shown}
		for _, r := range text {
			_, _ = io.WriteString(screen, string(r))
		}
		if shown.String() != want {
			t.Errorf("%q: showed %q", text, shown.String())
		}
		if screen.Finish(text); shown.String() != text {
			t.Errorf("%q: showed %q in the end", text, shown.String())
		}
	}
}
