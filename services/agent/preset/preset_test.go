package preset

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestAFolderAsPeopleLeaveIt(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"Review.TOML": "\ufeffmode = 'Plan'\r\n", "._Review.TOML": "\x00\x05", "notes.txt": "x"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := In(dir); len(got) != 1 || got[0].Name != "review" || got[0].Mode != event.Plan || got[0].Problem != "" {
		t.Errorf("got %+v", got)
	}
}
