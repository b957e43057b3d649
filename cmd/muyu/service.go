package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/autostart"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

type serviceCommand struct {
	Install   serviceInstall   `cmd:"" help:"Start Muyu now and whenever you log in."`
	Uninstall serviceUninstall `cmd:"" help:"Stop that, and keep all your data."`
	Run       serviceRun       `cmd:"" hidden:""`
}

type serviceInstall struct{}

func (serviceInstall) Run(ctx context.Context, cfg config.Config) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	manager, err := autostart.For(runtime.GOOS)
	if err != nil {
		return err
	}
	if err := manager.Install(ctx, program, cfg.Home, os.Environ()); err != nil {
		return err
	}
	fmt.Printf("Installed %s. Muyu now runs whenever you are logged in; `muyu open` shows it.\n", terminal.Text(manager.Name))
	if runtime.GOOS == "linux" {
		fmt.Println("To keep it running after you log out: loginctl enable-linger")
	}
	if names := providerVariablesSet(cfg); len(names) > 0 {
		fmt.Fprintf(os.Stderr, "Note: %s is not copied to the service; give it a model with `muyu login`.\n", strings.Join(names, ", "))
	}
	return nil
}

func providerVariablesSet(cfg config.Config) (names []string) {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value != "" && len(cfg.Providers.WithoutKeys([]string{entry})) == 0 {
			names = append(names, name)
		}
	}
	return names
}

type serviceUninstall struct{}

func (serviceUninstall) Run(ctx context.Context) error {
	manager, err := autostart.For(runtime.GOOS)
	if err != nil {
		return err
	}
	switch err := manager.Uninstall(ctx); {
	case errors.Is(err, autostart.ErrAbsent):
		fmt.Println("No service is installed.")
	case err != nil:
		return err
	default:
		fmt.Printf("Removed %s. Your data stays.\n", terminal.Text(manager.Name))
	}
	return nil
}

// serviceRun is what the service manager starts. Its home is an argument, since a Windows task has no variables of its own.
type serviceRun struct {
	Home string `arg:""`
}

func (s serviceRun) Run(ctx context.Context) error {
	leaveConsole()
	if err := os.Setenv("MUYU_HOME", s.Home); err != nil {
		return err
	}
	dir, err := home.Open()
	if err != nil {
		return err
	}
	for dir.Locked(home.Permanent) { // it takes over when the Muyu in a terminal stops
		if api.Sleep(ctx, time.Second) != nil {
			return nil
		}
	}
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	// It prints no sign-in link: commands can read the system's log.
	return upCommand{show: func(context.Context, *client) error { return nil }}.Run(ctx, cfg)
}
