package tools

import (
	"context"

	"github.com/muyu-harness/muyu/services/tools/fish"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// serveFish handles the fish's operations, and returns its tools and the loop that keeps its ledger.
func serveFish(cfg config.Config, conn *api.Conn) ([]tool.Tool, func(context.Context) error) {
	f := fish.Serve(conn, cfg.Home, cfg.Log)
	return f.Tools(), f.Run
}
