package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

type systemCommands struct {
	UserPath userPathCommand `cmd:"" hidden:""`
}

// userPathCommand puts this program's folder on the user's PATH, for the
// installer, whose own strings would cut a long PATH short.
type userPathCommand struct {
	Remove bool
}

func (u userPathCommand) Run() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	key, _, err := registry.CreateKey(registry.CURRENT_USER, "Environment", registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	path, _, err := key.GetStringValue("Path")
	if err != nil && !errors.Is(err, registry.ErrNotExist) {
		return err
	}
	own := filepath.Dir(program)
	folders := slices.DeleteFunc(strings.Split(path, ";"), func(folder string) bool { return folder == "" || strings.EqualFold(folder, own) })
	if !u.Remove {
		folders = append(folders, own)
	}
	return key.SetExpandStringValue("Path", strings.Join(folders, ";"))
}

// leaveConsole closes the window that Windows opens for a task.
func leaveConsole() {
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("FreeConsole").Call()
}
