package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const tempPrefix, tempSuffix = ".muyu-", ".tmp"

// TempName is the name under which the work with this id prepares a file.
// It follows from the id, so that whoever resumes the work can clear it away.
func TempName(id string) string { return tempPrefix + Hash([]byte(id))[:16] + tempSuffix }

// IsTemp reports whether TempName gave the name.
func IsTemp(name string) bool {
	return len(name) == len(tempPrefix)+16+len(tempSuffix) && strings.HasPrefix(name, tempPrefix) && strings.HasSuffix(name, tempSuffix)
}

// Replace makes path hold next instead of old, or returns ErrChanged if it no
// longer holds old. A reader sees the one file or the other, whole. Missing
// folders are made. A regular next with no mode gets the default for new files.
func Replace(path string, old, next *File, id string) error {
	root, err := MakeFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	name, temp := filepath.Base(path), TempName(id)
	prepared := next != nil && !next.Mode.IsDir()
	if prepared {
		_ = root.Remove(temp)
		defer func() { _ = root.Remove(temp) }()
		if err := prepare(root, temp, name, next); err != nil {
			return err
		}
	}
	if now, err := LoadIn(root, name); err != nil {
		return err
	} else if !now.Equal(old) {
		return ErrChanged
	}
	if old != nil && (next == nil || old.Mode.IsDir() != next.Mode.IsDir()) {
		if err := root.Remove(name); err != nil {
			return err
		}
	}
	switch {
	case prepared:
		err = root.Rename(temp, name)
	case next != nil:
		if err = root.Mkdir(name, 0o700); err == nil || errors.Is(err, fs.ErrExist) {
			err = root.Chmod(name, next.Mode)
		}
	}
	if folder, failed := root.Open("."); failed == nil {
		_ = folder.Sync() // Windows and some file systems cannot
		folder.Close()
	}
	return err
}

// prepare writes next under the name temp, with the owner and access rules of the file that it will replace.
func prepare(root *os.Root, temp, name string, next *File) error {
	if next.Mode == fs.ModeSymlink {
		return root.Symlink(string(next.Content), temp)
	}
	perm := fs.FileMode(0o600) // until it has its rules
	if next.Mode == 0 {
		perm = 0o666
	}
	f, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil {
		keepOwner(f, info)
		if info.Mode().IsRegular() {
			if old, _, err := OpenRegular(root, name); err == nil {
				keepAccess(f, old)
				old.Close()
			}
		}
	}
	if next.Mode != 0 {
		_ = f.Chmod(next.Mode) // undoes the umask; FAT and some shares have no modes
	}
	_, err = f.Write(next.Content)
	return errors.Join(err, f.Sync(), f.Close())
}
