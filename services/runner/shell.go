package runner

import (
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

type shells struct{}

func startShell(config.Config, *api.Conn) (*shells, error) { return &shells{}, nil }

// Close ends every command and job.
func (*shells) Close() {}

// Name is the shell's name, as the model is told it.
func (*shells) Name() string { return "bash" }

// Tools returns the shell's tools.
func (*shells) Tools() []tool.Tool { return nil }

// JobsRanSince reports whether a job has been alive in, above or below the folder since t.
func (*shells) JobsRanSince(folder string, t time.Time) bool { return false }

// Keep is the whole life of a keeper process, which `muyu keeper` starts.
func Keep() error { return nil }
