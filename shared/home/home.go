// Package home is MUYU_HOME: where it is, its secret, and who is running in it.
package home

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/muyu-harness/muyu/shared/api"
)

// Dir is the absolute path of a home.
type Dir string

// Leaving is the folder into which a restore moves what the home held. While it exists, the home is not whole.
const Leaving = "leaving"

// Open creates the home that MUYU_HOME names, or ~/.muyu, if need be.
func Open() (Dir, error) {
	path := cmp.Or(os.Getenv("MUYU_HOME"), "~/.muyu")
	if below, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok { // PowerShell and quotes leave the tilde as it is
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set MUYU_HOME", err)
		}
		path = filepath.Join(user, below)
	}
	path, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(filepath.Join(path, "run"), 0o700)
	}
	if err != nil {
		return "", Unwritable(err)
	}
	return Dir(path), nil
}

// Unwritable adds the remedy to a failure to write in the home. It keeps nil as it is.
func Unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write in Muyu's home: %w; make room there and check that you may write, or set another MUYU_HOME", err)
}

// Path joins elem to the home.
func (d Dir) Path(elem ...string) string {
	return filepath.Join(append([]string{string(d)}, elem...)...)
}

// Secret returns the home's secret, and makes one at first use.
func (d Dir) Secret() (api.Secret, error) {
	lock := flock.New(d.Path("run", "secret.lock"))
	if err := lock.Lock(); err != nil {
		return nil, Unwritable(err)
	}
	defer lock.Close()
	secret, err := os.ReadFile(d.Path("secret"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(secret) == 0 {
		secret = []byte(rand.Text() + rand.Text())
		// A folder that the user made beforehand may be open to others.
		err = Unwritable(errors.Join(os.Chmod(string(d), 0o700), os.WriteFile(d.Path("secret"), secret, 0o600)))
	}
	return secret, err
}
