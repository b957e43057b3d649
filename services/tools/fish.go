package tools

import (
	"context"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// serveFish handles the fish's operations, and returns its tools and the loop that keeps its ledger.
func serveFish(config.Config, *api.Conn) ([]tool.Tool, func(context.Context) error) {
	return nil, func(context.Context) error { return nil }
}
