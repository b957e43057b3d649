//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"syscall"
)

// makePrivate makes a folder in a place where another user might have put one first.
func makePrivate(folder string) error {
	if err := os.Mkdir(folder, 0o700); !os.IsExist(err) {
		return err
	}
	info, err := os.Lstat(folder)
	if err == nil && (!info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()) {
		return fmt.Errorf("%s is not a folder of yours; remove it, or set TMPDIR", folder)
	}
	return err
}
