package adapter

import (
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/config"
)

// newWebChat makes the provider named deepseek-web.
func newWebChat(config.Config, config.Provider) provider.Provider {
	return missing("this build has no web chat")
}
