//go:build unix

package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func wantOnly(t *testing.T, path, text string) {
	t.Helper()
	entries, _ := os.ReadDir(filepath.Dir(path))
	if got, _ := os.ReadFile(path); string(got) != text || len(entries) != 1 {
		t.Errorf("got %.40q among %v, want %q alone", got, entries, text)
	}
}

func TestWriteKeepsTheFormAndLeavesNoDraft(t *testing.T) {
	for _, old := range []string{"a\r\n", "\xff\xfea\x00\r\x00\n\x00"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "file")
		err := errors.Join(os.WriteFile(path, []byte(old), 0o600), os.Chmod(path, 0o640),
			os.WriteFile(filepath.Join(dir, ".saving-file~1"), []byte("secret"), 0o600), Write(path, []byte("b\nc\r\n")))
		if info, _ := os.Stat(path); err != nil || info.Mode() != 0o640 {
			t.Fatal(info, err)
		}
		wantOnly(t, path, "b\r\nc\r\n")
	}
}

// A limit on the size of files fails a write half way, as a full disk does.
func TestFailedWriteLeavesTheOldText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var usual syscall.Rlimit
	if err := errors.Join(Write(path, []byte("old")), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual),
		syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max})); err != nil {
		t.Fatal(err)
	}
	err := Write(path, make([]byte, 2<<20))
	if restored := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); !errors.Is(err, syscall.EFBIG) || restored != nil {
		t.Fatal(err, restored)
	}
	wantOnly(t, path, "old")
}
