package supervisor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestShortenKeepsTheEndAndTheOpenLogGoesOn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "muyu.log")
	open, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()
	size, _ := open.WriteString("first\n" + strings.Repeat("x", 2*maxLog) + "last\n")
	if err := shorten(path, int64(size)); err != nil {
		t.Fatal(err)
	}
	_, _ = open.WriteString("next\n")
	old, _ := os.ReadFile(path + ".old")
	now, _ := os.ReadFile(path)
	if len(old) != maxLog || !strings.HasSuffix(string(old), "last\n") || string(now) != "next\n" {
		t.Errorf("kept %d old bytes, and the log has %d", len(old), len(now))
	}
}
