package tools

import (
	"context"
	"slices"

	"github.com/muyu-harness/muyu/services/tools/fetch"
	"github.com/muyu-harness/muyu/services/tools/guard"
	"github.com/muyu-harness/muyu/services/tools/search"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// webTools returns web_search, bing_search and web_fetch. Each call runs under the settings that it began with.
func webTools(cfg config.Config) ([]tool.Tool, error) {
	type made struct {
		tools []tool.Tool
		err   error
	}
	current := config.Derive(cfg, func(now config.Config) any { return now.Web }, func(now config.Config) made {
		searcher, err := search.New(now.Web, now.Home.Path("engines.json"), now.Log)
		if err != nil {
			return made{err: err}
		}
		return made{tools: append(searcher.Tools(), fetch.New(now.Web, guard.System()).Tool())}
	})
	first := current()
	tools := slices.Clone(first.tools)
	for i := range tools {
		tools[i].Run = func(ctx context.Context, call api.Call) tool.Result {
			now := current()
			if now.err != nil {
				return tool.Fail("bad_settings", "%v", now.err)
			}
			return now.tools[i].Run(ctx, call)
		}
	}
	return tools, first.err
}
