// Package disk reads and replaces files so that no link can redirect the work:
// a path is resolved once, judged by the caller, and then opened link by link.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// ReadFlags open a file for reading without waiting for a pipe's other end.
const ReadFlags = os.O_RDONLY | syscall.O_NONBLOCK

// The ways in which a path can be something other than what was asked for.
var (
	ErrNotFolder  = errors.New("part of the path is not a folder")
	ErrNotRegular = errors.New("it is not a regular file")
	errLoop       = errors.New("its links form a loop")
)

// Resolve returns the absolute path, free of links, that path names from cwd. It need not exist.
func Resolve(cwd, path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(cwd, path)
	}
	path, missing := filepath.Clean(path), ""
	for links := 0; links < 40; {
		resolved, err := filepath.EvalSymlinks(path)
		parent := filepath.Dir(path)
		if !errors.Is(err, fs.ErrNotExist) || parent == path {
			return filepath.Join(resolved, missing), err
		}
		target, err := os.Readlink(path)
		if err != nil {
			path, missing = parent, filepath.Join(filepath.Base(path), missing)
			continue
		}
		// A link to nothing is judged by where it points, too.
		if links++; !filepath.IsAbs(target) {
			if parent, err = filepath.EvalSymlinks(parent); err != nil {
				return "", err
			}
			target = filepath.Join(parent, target)
		}
		path = target
	}
	return "", errLoop
}

// Within reports whether path is the folder or lies below it.
func Within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// Name is how people and models see a path: relative with slashes inside the workspace, else absolute.
func Name(workspace, path string) string {
	if rel, err := filepath.Rel(workspace, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// Path is the inverse of Name.
func Path(workspace, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(workspace, name)
}

// OpenFolder opens an absolute path, and fails if any part of it is a link.
func OpenFolder(path string) (*os.Root, error) { return openFolder(path, false) }

// MakeFolder is OpenFolder that creates what is missing.
func MakeFolder(path string) (*os.Root, error) { return openFolder(path, true) }

func openFolder(path string, create bool) (*os.Root, error) {
	above, name := filepath.Dir(path), filepath.Base(path)
	if above == path {
		return os.OpenRoot(path)
	}
	parent, err := openFolder(above, create)
	if errors.Is(err, fs.ErrPermission) {
		// A folder that may be crossed but not listed, as /home often is.
		if resolved, _ := filepath.EvalSymlinks(path); resolved == path {
			return os.OpenRoot(path)
		}
	}
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	info, err := parent.Lstat(name)
	if create && errors.Is(err, fs.ErrNotExist) {
		if err = parent.Mkdir(name, 0o777); err == nil || errors.Is(err, fs.ErrExist) {
			info, err = parent.Lstat(name)
		}
	}
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, ErrNotFolder
	}
	root, err := parent.OpenRoot(name + "/.")
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !os.SameFile(info, opened) {
		root.Close()
		return nil, ErrNotFolder
	}
	return root, nil
}

// Reopen opens root's own folder by its path, and fails if the path now leads elsewhere.
func Reopen(root *os.Root, path string) (*os.File, error) {
	want, err := root.Stat(".")
	if err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, ReadFlags, 0)
	if err != nil {
		return nil, err
	}
	if got, err := f.Stat(); err != nil || !os.SameFile(want, got) {
		f.Close()
		return nil, ErrNotFolder
	}
	return f, nil
}

// OpenRegular opens a regular file for reading.
func OpenRegular(root *os.Root, name string) (*os.File, fs.FileInfo, error) {
	f, err := root.OpenFile(name, ReadFlags, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, nil, ErrNotRegular
	}
	return f, info, nil
}

// Cause is an error's text without the system call and path that come with it.
func Cause(err error) string {
	text := err.Error()
	if at := strings.LastIndex(text, ": "); at >= 0 {
		return text[at+2:]
	}
	return text
}
