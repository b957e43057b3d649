package adapter

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/openai"
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/scripted"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

const deepSeekHost, deepSeekModel = "api.deepseek.com", "deepseek-flash"

// model is the provider in use, and what error messages need to know of it.
type model struct {
	provider.Provider
	info        api.ModelInfo
	server      string
	keyVariable string
}

// choose never fails: without a model Muyu still runs, and each request says what is missing.
func choose(cfg config.Config) model {
	variable := func(name string) string { return strings.TrimSpace(os.Getenv(name)) }
	if path := variable(config.ScriptVariable); path != "" {
		script, err := scripted.Load(path)
		if err != nil {
			return notSetUp("%s cannot be played: %v", config.ScriptVariable, err)
		}
		return model{Provider: script, info: api.ModelInfo{Model: "scripted", Scripted: true}, server: "the scripted model"}
	}

	s := openai.Settings{
		BaseURL: cmp.Or(variable(config.BaseURLVariable), "https://"+deepSeekHost), Key: variable(config.APIKeyVariable),
		Model: cmp.Or(variable(config.ModelVariable), cfg.Model), MaxTokens: cfg.Adapter.MaxTokens,
		IdleTimeout: time.Duration(cfg.Adapter.IdleTimeoutS) * time.Second,
	}
	m := model{keyVariable: config.APIKeyVariable}
	if base, err := url.Parse(s.BaseURL); err == nil {
		m.server = base.Host
	}
	// A key goes only to the server that it was set for.
	if m.server == deepSeekHost {
		if s.Model = cmp.Or(s.Model, deepSeekModel); s.Key == "" || variable(config.BaseURLVariable) == "" {
			s.Key, m.keyVariable = variable(config.DeepSeekKeyVariable), config.DeepSeekKeyVariable
		}
		if s.Key == "" {
			return notSetUp("set %s, or %s, %s and %s for another server",
				config.DeepSeekKeyVariable, config.BaseURLVariable, config.APIKeyVariable, config.ModelVariable)
		}
	}
	if strings.ContainsFunc(s.Key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return notSetUp("%s holds characters that no key has; copy the key again", m.keyVariable)
	}
	client, err := openai.New(s)
	if err != nil {
		return notSetUp("%s is wrong: %v", config.BaseURLVariable, err)
	}
	m.Provider, m.info.Model = client, cmp.Or(s.Model, "default")
	return m
}

// missing is the provider of a stack that has none. It is the reason.
type missing string

func notSetUp(format string, args ...any) model {
	reason := fmt.Sprintf(format, args...)
	m := model{Provider: missing(reason)}
	m.info.Problem = m.explain(provider.Result{Outcome: provider.NotSetUp, Detail: reason}).message
	return m
}

func (m missing) Reply(context.Context, provider.Request, provider.Sink) provider.Result {
	return provider.Result{Outcome: provider.NotSetUp, Detail: string(m)}
}
