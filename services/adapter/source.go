package adapter

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/openai"
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/scripted"
	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/config"
)

const (
	deepSeekHost = "api.deepseek.com"
	envSource    = config.EnvProvider
	scriptSource = "scripted"
)

// source is a provider with its name and settings.
type source struct {
	config.Provider
	name, host string
	open       func() provider.Provider // made at first use
}

func variable(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func (c *catalog) newSource(name string, settings config.Provider) *source {
	s := &source{Provider: settings, name: name}
	if base, err := url.Parse(s.BaseURL); err == nil {
		s.host = base.Host
	}
	s.open = sync.OnceValue(func() provider.Provider {
		if name == config.DeepSeekWeb {
			return c.account.Chat(c.cfg, settings)
		}
		client, err := openai.New(openai.Settings{
			BaseURL: s.BaseURL, DeepSeek: s.isDeepSeek(), IdleTimeout: time.Duration(c.cfg.Adapter.IdleTimeoutS) * time.Second,
		})
		if err != nil {
			return notSetUp("%s is wrong: %v", s.urlSetting(), err)
		}
		return client
	})
	return s
}

// unusable stands for a name that a session or the settings still hold.
func unusable(reason error) *source {
	return &source{open: func() provider.Provider { return missing(reason.Error()) }}
}

func newScript(path string) *source {
	return &source{name: scriptSource, host: "the scripted model", open: sync.OnceValue(func() provider.Provider {
		script, err := scripted.Load(path)
		if err != nil {
			return notSetUp("%s cannot be played: %v", config.ScriptVariable, err)
		}
		return script
	})}
}

func (s *source) isDeepSeek() bool { return s.name == config.DeepSeek || s.host == deepSeekHost }

// takesAny says whether a model need not be listed in the settings.
func (s *source) takesAny() bool {
	switch s.name {
	case envSource, "llamacpp", "ollama", "openrouter":
		return true
	}
	return len(s.Models) == 0 && s.name != scriptSource
}

// key prefers the variable to the store. A key goes only to the provider that it was given for.
func (s *source) key(store *secrets.Store) (key string, problem missing) {
	if key = variable(s.KeyEnv); strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", notSetUp("%s holds characters that no key has; copy the key again", s.KeyEnv)
	}
	if key != "" || s.name == envSource || s.BaseURL == "" {
		return key, ""
	}
	key, err := store.Key(s.name, s.BaseURL)
	switch {
	case err != nil:
		problem = missing(err.Error())
	case key != "":
	case s.name == config.DeepSeekWeb:
		problem = "DeepSeek's web chat is off; `muyu login deepseek-web` says what it risks, and turns it on"
	case s.name == config.DeepSeek:
		problem = "run `muyu login`, or " + notSetUp("set %s, or %s, %s and %s for another server",
			s.KeyEnv, config.BaseURLVariable, config.APIKeyVariable, config.ModelVariable)
	case s.KeyEnv != "":
		problem = missing("run `muyu login "+s.name+"`, or ") + notSetUp("set %s", s.KeyEnv)
	}
	return key, problem
}

// missing stands for a provider that cannot work. It is the reason.
type missing string

func notSetUp(format string, args ...any) missing {
	return missing(fmt.Sprintf(format, args...) + ", and start Muyu again")
}

func (m missing) Reply(context.Context, provider.Request, provider.Sink) provider.Result {
	return provider.Result{Outcome: provider.NotSetUp, Detail: string(m)}
}
