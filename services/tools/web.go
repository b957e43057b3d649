package tools

import (
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

func webTools(config.Config) ([]tool.Tool, error) { return nil, nil }
