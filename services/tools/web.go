package tools

import (
	"github.com/muyu-harness/muyu/services/tools/fetch"
	"github.com/muyu-harness/muyu/services/tools/guard"
	"github.com/muyu-harness/muyu/services/tools/search"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// webTools returns web_search, bing_search and web_fetch.
func webTools(cfg config.Config) ([]tool.Tool, error) {
	searcher, err := search.New(cfg.Web, cfg.Home.Path("engines.json"), cfg.Log)
	if err != nil {
		return nil, err
	}
	return append(searcher.Tools(), fetch.New(cfg.Web, guard.System()).Tool()), nil
}
