// Package autostart has the system's service manager run Muyu for the user.
package autostart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/home"
)

// ErrAbsent means that there is nothing to uninstall.
var ErrAbsent = errors.New("no service is installed")

// Manager is systemd, launchd or the Task Scheduler.
type Manager struct {
	Name     string // of what it installs
	file     string
	describe func(command, env []string) []byte
	// Each is a list of commands. Those in stop fail if nothing runs, which is no error.
	stop, start, forget [][]string
}

// For returns an operating system's manager.
func For(system string) (Manager, error) {
	userHome, err := os.UserHomeDir()
	if err != nil {
		return Manager{}, err
	}
	switch system {
	case "linux":
		file := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(userHome, ".config")), "systemd", "user", "muyu.service")
		systemctl := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
		return Manager{
			Name: "the systemd user unit " + file, file: file, describe: systemdUnit,
			start:  [][]string{systemctl("daemon-reload"), systemctl("enable", "muyu.service"), systemctl("restart", "muyu.service")},
			forget: [][]string{systemctl("disable", "--now", "muyu.service")},
		}, nil
	case "darwin":
		file, domain := filepath.Join(userHome, "Library", "LaunchAgents", launchdLabel+".plist"), fmt.Sprint("gui/", os.Getuid())
		return Manager{
			Name: "the launchd agent " + file, file: file, describe: launchdAgent,
			stop:  [][]string{{"launchctl", "bootout", domain + "/" + launchdLabel}},
			start: [][]string{{"launchctl", "bootstrap", domain, file}},
		}, nil
	case "windows":
		me, err := user.Current()
		if err != nil {
			return Manager{}, err
		}
		// All of a machine's users share one list of tasks.
		name := "Muyu for " + me.Username[strings.LastIndex(me.Username, `\`)+1:]
		file := filepath.Join(cmp.Or(os.Getenv("LocalAppData"), userHome), "Muyu", "task.xml")
		return Manager{
			Name: fmt.Sprintf("the logon task %q", name), file: file,
			describe: func(command, _ []string) []byte { return logonTask(command, me.Uid, userHome) },
			stop:     [][]string{{"schtasks", "/End", "/TN", name}},
			start:    [][]string{{"schtasks", "/Create", "/F", "/TN", name, "/XML", file}, {"schtasks", "/Run", "/TN", name}},
			forget:   [][]string{{"schtasks", "/Delete", "/F", "/TN", name}},
		}, nil
	}
	return Manager{}, fmt.Errorf("no service manager is known on %s; have yours run `muyu service run HOME`", system)
}

// Install starts program now and at each login, in place of any earlier installation.
func (m Manager) Install(ctx context.Context, program string, dir home.Dir, env []string) error {
	_, absent := os.Stat(m.file)
	description := m.describe([]string{program, "service", "run", string(dir)}, slices.DeleteFunc(slices.Clone(env), notForService))
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.file), 0o755), os.WriteFile(m.file, description, 0o600)); err != nil {
		return err
	}
	_ = run(ctx, m.stop)
	err := run(ctx, m.start)
	if err != nil && absent != nil {
		_ = run(ctx, m.forget)
		return errors.Join(fmt.Errorf("%w; nothing was installed, but `muyu up --no-open` does the same in a terminal", err), os.Remove(m.file))
	}
	return err
}

// Uninstall stops the service and removes it.
func (m Manager) Uninstall(ctx context.Context) error {
	if _, err := os.Stat(m.file); errors.Is(err, fs.ErrNotExist) {
		return ErrAbsent
	}
	_ = run(ctx, m.stop)
	if err := run(ctx, m.forget); err != nil {
		return fmt.Errorf("%w; if you have removed the service yourself, delete %s", err, m.file)
	}
	return os.Remove(m.file)
}

// notForService lets through only what commands need to find programs and the network. No key is written down.
func notForService(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	return !strings.HasPrefix(name, "MUYU_PORT_") &&
		!slices.Contains([]string{"PATH", "LANG", "TZ", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}, name)
}

func run(ctx context.Context, commands [][]string) error {
	for _, args := range commands {
		if said, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("`%s` failed (%s)", strings.Join(args, " "), cmp.Or(strings.TrimSpace(string(said)), err.Error()))
		}
	}
	return nil
}
