package textfile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write replaces a file in one step, as UTF-8: a crash or a full disk leaves the old text or the new. A link is
// followed, and permissions and CRLF line ends are kept. Only its owner can read a new file. Of two writers at
// once, one may fail.
func Write(path string, text []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if old, _ := readUTF8(path); bytes.Contains(old, []byte("\r\n")) {
		text = bytes.ReplaceAll(withLF(text), []byte("\n"), []byte("\r\n"))
	}
	dir, prefix := filepath.Dir(path), ".saving-"+filepath.Base(path)+"~"
	removeDrafts(dir, prefix)
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_ = file.Chmod(mode) // some file systems have no permissions
	_, err = file.Write(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return robustio.Rename(file.Name(), path) // on Windows it must wait for a reader
}

// removeDrafts takes away what crashes have left, which may hold a secret that the file is about to lose.
func removeDrafts(dir, prefix string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), prefix) {
			_ = os.Remove(filepath.Join(dir, e.Name())) // the next write tries again
		}
	}
}
