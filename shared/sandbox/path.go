package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// within reports whether path is folder or lies below it.
func within(folder, path string) bool {
	_, ok := cutFolder(runtime.GOOS, folder, path)
	return ok
}

func overlap(a, b string) bool { return within(a, b) || within(b, a) }

// cutFolder returns what follows folder in path, by any spelling that the system takes for the same.
// Walks ask it about every file, so it allocates nothing for ASCII.
func cutFolder(system, folder, path string) (rest string, ok bool) {
	caseless := system == "darwin" || system == "windows"
	if caseless {
		folder, path = plainSpelling(folder), plainSpelling(path)
	}
	if folder == "" || len(path) < len(folder) {
		return "", false
	}
	start, rest := path[:len(folder)], path[len(folder):]
	whole := rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(folder[len(folder)-1])
	return rest, whole && (start == folder || caseless && strings.EqualFold(start, folder))
}

func plainSpelling(path string) string {
	if strings.ContainsFunc(path, func(r rune) bool { return r > unicode.MaxASCII }) {
		path = norm.NFD.String(cases.Fold().String(path))
	}
	// On macOS this shows the same files a second time, and not through a link.
	const volume = "/System/Volumes/Data/"
	if len(path) >= len(volume) && strings.EqualFold(path[:len(volume)], volume) {
		return path[len(volume)-1:]
	}
	return path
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
