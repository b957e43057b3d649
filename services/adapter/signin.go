package adapter

import (
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// serveSignIn returns the lookup of stored keys.
func serveSignIn(*api.Conn, config.Config) storedKeys {
	return func(string) (string, error) { return "", nil }
}

// newWebChat makes the provider named deepseek-web.
func newWebChat(config.Config, config.Provider) provider.Provider {
	return missing("this build has no web chat")
}
