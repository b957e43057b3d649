package runner

import (
	"github.com/muyu-harness/muyu/services/runner/shell"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/keeper"
)

func startShell(cfg config.Config, conn *api.Conn) (*shell.Shell, error) {
	return shell.Start(cfg, conn)
}

// Keep is the whole life of a keeper process, which `muyu keeper` starts.
func Keep() error { return keeper.Keep() }
