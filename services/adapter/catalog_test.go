package adapter

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
)

// catalogWith takes variables as NAME=VALUE, apart by spaces. Finding a model contacts nobody.
func catalogWith(t *testing.T, variables string) *catalog {
	for _, name := range append(config.ProviderVariables(), "OPENROUTER_API_KEY") {
		t.Setenv(name, "")
	}
	for _, pair := range strings.Fields(variables) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	cfg := config.Default(home.Dir(t.TempDir()))
	cfg.Login.Keychain = false
	cfg.Providers = config.Providers{"work": {BaseURL: "http://work.invalid", Models: map[string]config.Model{"big": {ID: "org/big"}}}}
	return followCatalog(cfg, secrets.Open(cfg))()
}

func (m model) summary() string {
	return strings.Join([]string{m.name, m.source.host, m.ID, m.key}, " ")
}

func TestWhoAnswers(t *testing.T) {
	const own, official = "DEEPSEEK_API_KEY=d MUYU_API_KEY=m MUYU_BASE_URL=http://own.invalid ", "MUYU_BASE_URL=https://api.deepseek.com/v1 "
	for _, c := range []struct{ variables, name, want string }{
		{"DEEPSEEK_API_KEY=d MUYU_API_KEY=m", "", "deepseek-flash api.deepseek.com deepseek-flash d"},
		{"DEEPSEEK_API_KEY=d", "deepseek-v4-flash", "deepseek-v4-flash api.deepseek.com deepseek-flash d"},
		{"DEEPSEEK_API_KEY=d MUYU_MODEL=newer", "", "newer api.deepseek.com newer d"},
		{"DEEPSEEK_API_KEY=d MUYU_MODEL=Ollama/qwen3:8b", "", "ollama/qwen3:8b 127.0.0.1:11434 qwen3:8b "},
		{"DEEPSEEK_API_KEY=d", "big", "work/big work.invalid org/big "},
		{"OPENROUTER_API_KEY=o", "openrouter/a/b", "openrouter/a/b openrouter.ai a/b o"},
		{"", "llamacpp", "llamacpp 127.0.0.1:8080  "},
		{own, "", "default own.invalid  m"},
		{own, "env/other", "env/other own.invalid other m"},
		{own, "deepseek-v4-pro", "deepseek-v4-pro api.deepseek.com deepseek-v4-pro d"},
		{own + "MUYU_MODEL=deepseek/deepseek-flash", "", "deepseek/deepseek-flash own.invalid deepseek/deepseek-flash m"},
		{own + "MUYU_MODEL=deepseek-flash", "deepseek-flash", "deepseek-flash own.invalid deepseek-flash m"},
		{own + "MUYU_MODEL=deepseek-flash", "deepseek/deepseek-flash", "deepseek/deepseek-flash api.deepseek.com deepseek-flash d"},
		{"DEEPSEEK_API_KEY=d MUYU_BASE_URL=http://own.invalid", "", "default own.invalid  "},
		{official + "DEEPSEEK_API_KEY=d", "", "deepseek-flash api.deepseek.com deepseek-flash d"},
		{official + "DEEPSEEK_API_KEY=d MUYU_API_KEY=m", "", "deepseek-flash api.deepseek.com deepseek-flash m"},
	} {
		models := catalogWith(t, c.variables)
		m := models.use(event.Model{Name: c.name})
		if again := models.use(event.Model{Name: m.name}); m.summary() != c.want || again.summary() != c.want {
			t.Errorf("%q with %s: got %q and by that name %q, want %q", c.name, c.variables, m.summary(), again.summary(), c.want)
		}
	}
}

func TestUnknownModelNamesTheChoices(t *testing.T) {
	models := catalogWith(t, "MUYU_MODEL=olama/qwen")
	for _, name := range []string{"nope", "work/small", "ollama", "olama/qwen"} {
		_, err := models.describe(t.Context(), api.DescribeRequest{Model: name})
		if !api.Is(err, api.NotFound) || !strings.Contains(err.Error(), "deepseek-v4-pro, work/big") || !strings.Contains(err.Error(), "ollama/NAME") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if info, err := models.describe(t.Context(), api.DescribeRequest{}); err != nil || !strings.Contains(info.Problem, `no model named "olama/qwen"`) {
		t.Errorf("got %+v, %v", info, err)
	}
}

func TestSignInCountsAtOnce(t *testing.T) {
	models := catalogWith(t, "")
	if problem := models.use(event.Model{}).info().Problem; !strings.Contains(problem, "muyu login") {
		t.Errorf("got %q", problem)
	}
	for _, c := range []struct{ provider, url, key, want string }{
		{"deepseek", "https://api.deepseek.com", "one", "m api.deepseek.com m one"},
		{"local", "http://a.invalid", "two", "local/m a.invalid m two"},
		{"local", "http://b.invalid", "three", "local/m b.invalid m three"},
		{"work", "http://elsewhere.invalid", "four", "work/m work.invalid m "},
	} {
		if err := models.store.Save(secrets.Entry{Provider: c.provider, BaseURL: c.url, Model: "m"}, c.key); err != nil {
			t.Fatal(err)
		}
		if got := models.use(event.Model{}).summary(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	list, _ := models.list(t.Context(), api.ListModelsRequest{})
	for _, info := range list.Models {
		if _, err := models.describe(t.Context(), api.DescribeRequest{Model: info.Model}); err != nil {
			t.Errorf("listed, but %v", err)
		}
	}
}

func TestCost(t *testing.T) {
	m := catalogWith(t, "").use(event.Model{})
	r := provider.Result{Usage: event.Usage{Prompt: 3e6, Cached: 1e6, Completion: 1e6}}
	const peak = 2*0.30 + 0.006 + 1.20
	for at, want := range map[string]float64{
		"2027-01-04T01:00:00Z": peak, "2027-01-04T17:59:00+08:00": peak,
		"2027-01-04T00:59:00Z": peak / 2, "2027-01-04T04:00:00Z": peak / 2, "2027-01-04T10:00:00Z": peak / 2, "2027-01-03T02:00:00Z": peak / 2,
		"2026-10-01T02:00:00Z": peak / 2, "2027-01-01T07:00:00Z": peak / 2, "2026-10-15T02:00:00Z": peak, "2099-10-15T02:00:00Z": peak,
	} {
		when, _ := time.Parse(time.RFC3339, at)
		if got := m.cost(r, when); math.Abs(got-want) > 1e-9 {
			t.Errorf("at %s: got %v, want %v", at, got, want)
		}
	}
	if r.CostUSD = 7; m.cost(r, time.Now()) != 7 {
		t.Error("the server's own figure must count")
	}
}
