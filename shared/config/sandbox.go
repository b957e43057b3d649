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
	path := string(text)
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		user, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		path = user + rest
	}
	if !filepath.IsAbs(path) {
		return fmt.Errorf("the path %q must be absolute or begin with ~/", text)
	}
	p.Abs = filepath.Clean(path)
	return nil
}
