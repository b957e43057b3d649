package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
)

// Providers is the [providers] section, by name.
type Providers map[string]Provider

// Provider is a server and its models.
type Provider struct {
	BaseURL string `toml:"base_url"`
	// KeyEnv names the variable that holds the key. Without one, the key that `muyu login` stored is used.
	KeyEnv string `toml:"key_env"`
	// ClientVersion is what DeepSeek's web chat is told. It refuses old ones.
	ClientVersion string `toml:"client_version"`
	// Traits hold for each model that does not say otherwise.
	Traits
	Models map[string]Model `toml:"models"`
}

// Model is one of a provider's models.
type Model struct {
	ID string `toml:"id"` // what the server calls it, if not by its name
	Traits
}

// Traits are what Muyu knows of a model, and asks of it.
type Traits struct {
	Protocol  string      `toml:"protocol"`
	Context   int         `toml:"context"`
	MaxTokens int         `toml:"max_tokens"`
	Effort    string      `toml:"effort"`
	Images    *bool       `toml:"images"`
	Prices    *api.Prices `toml:"prices"`
}

// Or fills what t leaves open from other.
func (t Traits) Or(other Traits) Traits {
	return Traits{
		Protocol: strings.ToLower(cmp.Or(t.Protocol, other.Protocol)), Effort: strings.ToLower(cmp.Or(t.Effort, other.Effort)),
		Context: cmp.Or(t.Context, other.Context), MaxTokens: cmp.Or(t.MaxTokens, other.MaxTokens),
		Images: cmp.Or(t.Images, other.Images), Prices: cmp.Or(t.Prices, other.Prices),
	}
}

// The providers that the adapter treats in a way of their own.
const (
	DeepSeek    = "deepseek"
	DeepSeekWeb = "deepseek-web"
	EnvProvider = "env" // the server that MUYU_BASE_URL names
)

func presets() Providers {
	const million = 1 << 20
	flash := Model{ID: "deepseek-flash", Traits: Traits{Context: million, Prices: &api.Prices{Input: 0.30, Cached: 0.006, Output: 1.20}}}
	pro := Model{Traits: Traits{Context: million, Prices: &api.Prices{Input: 1.32, Cached: 0.044, Output: 3.96}}}
	return Providers{
		DeepSeek: {
			BaseURL: "https://api.deepseek.com", KeyEnv: DeepSeekKeyVariable,
			Models: map[string]Model{"deepseek-flash": flash, "deepseek-v4-flash": flash, "deepseek-v4-pro": pro},
		},
		DeepSeekWeb: {
			BaseURL: "https://chat.deepseek.com", ClientVersion: "2.5.0", Traits: Traits{Context: million},
			Models: map[string]Model{"deepseek-v4-flash": {}, "deepseek-v4-pro": {}},
		},
		EnvProvider:  {KeyEnv: APIKeyVariable},
		"llamacpp":   {BaseURL: "http://127.0.0.1:8080/v1"},
		"ollama":     {BaseURL: "http://127.0.0.1:11434/v1"},
		"openrouter": {BaseURL: "https://openrouter.ai/api/v1", KeyEnv: "OPENROUTER_API_KEY"},
	}
}

// All lays the user's providers over the presets. Each model's traits are complete.
func (ps Providers) All() Providers {
	all := presets()
	for name, p := range ps {
		preset := all[name]
		p.BaseURL, p.KeyEnv = cmp.Or(p.BaseURL, preset.BaseURL), cmp.Or(p.KeyEnv, preset.KeyEnv)
		p.ClientVersion, p.Traits = cmp.Or(p.ClientVersion, preset.ClientVersion), p.Or(preset.Traits)
		p.Models = maps.Clone(p.Models)
		if p.Models == nil {
			p.Models = map[string]Model{}
		}
		for name, m := range preset.Models {
			own := p.Models[name]
			p.Models[name] = Model{ID: cmp.Or(own.ID, m.ID), Traits: own.Or(p.Traits).Or(m.Traits)}
		}
		all[name] = p
	}
	for _, p := range all {
		for name, m := range p.Models {
			p.Models[name] = Model{ID: cmp.Or(m.ID, name), Traits: m.Or(p.Traits)}
		}
	}
	return all
}

// WithoutKeys returns an environment less the provider variables and every provider's key.
func (ps Providers) WithoutKeys(env []string) []string {
	env = WithoutProvider(env)
	for _, p := range ps.All() {
		env = slices.DeleteFunc(env, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return p.KeyEnv != "" && strings.EqualFold(name, p.KeyEnv)
		})
	}
	return env
}

func (ps Providers) check() error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(ps)) {
		errs = append(errs, ps[name].check(name))
	}
	return errors.Join(errs...)
}

func (p Provider) check(name string) error {
	at := "providers." + name
	_, preset := presets()[name]
	switch {
	case name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "":
		return fmt.Errorf("the provider's name %q may hold only a to z, digits, - and _", name)
	case name == EnvProvider && p.BaseURL+p.KeyEnv != "":
		return fmt.Errorf("%s takes its URL and key from %s and %s; give this provider another name", at, BaseURLVariable, APIKeyVariable)
	case (p.BaseURL != "" || !preset) && !isWebURL(p.BaseURL):
		return fmt.Errorf("%s.base_url must be a URL such as http://127.0.0.1:8080/v1", at)
	case strings.Trim(strings.ToUpper(p.KeyEnv), "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "": // not quoted, since it may be the key
		return fmt.Errorf("%s.key_env must be the name of a variable, such as WORK_API_KEY; to store the key itself, run `muyu login %s`", at, name)
	}
	errs := []error{p.Traits.check(at)}
	for _, model := range slices.Sorted(maps.Keys(p.Models)) {
		errs = append(errs, p.Models[model].check(at+".models."+model))
	}
	return errors.Join(errs...)
}

func (t Traits) check(at string) error {
	errs := []error{
		oneOf(at+".protocol", t.Protocol, "native", "text"),
		oneOf(at+".effort", t.Effort, "none", "minimal", "low", "medium", "high", "xhigh", "max"),
		within(at+".context", t.Context, 0, 1<<30), within(at+".max_tokens", t.MaxTokens, 0, 1<<24),
	}
	sane := func(price float64) bool { return price >= 0 && price <= 1e6 }
	if p := t.Prices; p != nil && (!sane(p.Input) || !sane(p.Cached) || !sane(p.Output)) {
		errs = append(errs, fmt.Errorf("%s.prices must be dollars for a million tokens, from 0 up", at))
	}
	return errors.Join(errs...)
}

func oneOf(key, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, strings.ToLower(value)) {
		return fmt.Errorf("%s is %q, but must be one of %s", key, value, strings.Join(choices, ", "))
	}
	return nil
}
