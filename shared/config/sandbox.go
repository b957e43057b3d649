package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Sandbox is the [sandbox] section.
type Sandbox struct {
	Offline bool `toml:"offline"`
	// Writable names more folders that confined work may change.
	Writable []Path `toml:"writable"`
	// Hidden names more files and folders that it may not read.
	Hidden []Path `toml:"hidden"`
}

// Path is an absolute path, which the settings may begin with ~.
type Path struct{ Abs string }

// UnmarshalText expands ~ and refuses a relative path, whose meaning would depend on where Muyu started.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := ExpandTilde(string(text))
	if err != nil {
		return err
	}
	if !filepath.IsAbs(path) {
		return fmt.Errorf("the path %q must be absolute or begin with ~/", text)
	}
	p.Abs = filepath.Clean(path)
	return nil
}

// ExpandTilde puts the user's home folder in place of a leading ~.
func ExpandTilde(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		user, err := os.UserHomeDir()
		return user + rest, err
	}
	return path, nil
}
