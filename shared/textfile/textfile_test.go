package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFileAsPeopleSaveIt(t *testing.T) {
	const clean = "木鱼\nfish\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	path := filepath.Join(t.TempDir(), "file")
	for saved, want := range map[string]string{
		clean: clean, "\ufeff" + clean: clean, "木鱼\r\nfish\r\n": clean, "木鱼\rfish\r": clean, utf16: clean,
		"\xc4\xbe\xd3\xe3": "is not UTF-8", strings.Repeat("a", 1025): "is over 1 KiB",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path, 1024); err == nil && string(got) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestMistakesInTOMLAreNamedAsTyped(t *testing.T) {
	for text, want := range map[string]string{
		"# 木\na = “b”": "line 2: '“' cannot", `a ＝ "b"`: "'＝' cannot", "\u3000a = 'b'": `'\u3000' cannot`, "a =\u00a0'b'": `'\u00a0' cannot`,
		`a = "C:\Users"`: "single quotes", `a = "C:\work"`: "single quotes", "a = 1": "a has a value of the wrong type", "a = [\n": "correct that line",
	} {
		if err := DecodeTOML([]byte(text), &struct{ A string }{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
