package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// fold gives all the spellings of a path one form.
func fold(path string) string { return foldFor(runtime.GOOS, path) }

func foldFor(system, path string) string {
	switch system {
	case "windows":
		return strings.ToUpper(path)
	case "darwin":
		path = strings.ToLower(strings.ToUpper(norm.NFD.String(path)))
		// The data volume shows the same files a second time, and not through a link.
		if rest, ok := strings.CutPrefix(path, "/system/volumes/data/"); ok {
			return "/" + rest
		}
	}
	return path
}

// within reports whether path is folder or lies below it.
func within(folder, path string) bool {
	rest, ok := strings.CutPrefix(fold(path), fold(folder))
	return ok && folder != "" && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1]))
}

// holder returns the first of folders that path is within, or "".
func holder(folders []string, path string) string {
	for _, folder := range folders {
		if within(folder, path) {
			return folder
		}
	}
	return ""
}

// resolve follows the links in as much of an absolute path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
