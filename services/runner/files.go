package runner

import (
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

func fileTools(config.Config) []tool.Tool { return nil }

// withCheckpoints makes the tools that may change files record what they changed, and serves diff and undo.
func withCheckpoints(_ config.Config, _ *api.Conn, tools []tool.Tool, _ func(folder string, t time.Time) bool) ([]tool.Tool, func(), error) {
	return tools, func() {}, nil
}
