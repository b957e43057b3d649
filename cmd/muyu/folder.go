package main

import (
	"path/filepath"

	"github.com/muyu-harness/muyu/shared/config"
)

// localFolder is the absolute path that a --cwd names on this host. PowerShell and cmd leave its ~ as it is.
func localFolder(typed string) (string, error) {
	path, err := config.ExpandTilde(typed)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}
