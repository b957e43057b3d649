package config

import (
	"slices"
	"strings"
	"testing"
)

func parsed(t *testing.T, text string) Config {
	t.Helper()
	cfg := Default("")
	if err := cfg.parse([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestProvidersLieOverThePresets(t *testing.T) {
	all := parsed(t, `
[providers.deepseek]
effort = "MAX"
models.deepseek-flash.context = 1000
[providers.work]
base_url = "http://127.0.0.1:1/v1"
protocol = "Text"
images = true
models."big.1" = { id = "org/big", images = false }
`).Providers.All()
	if m := all[DeepSeek].Models["deepseek-flash"]; m.Context != 1000 || m.Effort != "max" || m.Prices.Output != 1.2 || all[DeepSeek].KeyEnv != DeepSeekKeyVariable {
		t.Errorf("got %+v", m)
	}
	if m := all["work"].Models["big.1"]; m.ID != "org/big" || m.Protocol != "text" || *m.Images {
		t.Errorf("got %+v", m)
	}
}

func TestWrongProviderNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"[providers.work]": "providers.work.base_url must be a URL",
		"[providers.ollama]\nbase_url = 'localhost:11434'": "providers.ollama.base_url must be a URL",
		"[providers.'a/b']":                                 `name "a/b" may hold only`,
		"[providers.env]\nkey_env = 'X'":                    "MUYU_BASE_URL",
		"[providers.ollama]\nkey_env = 'sk-secret'":         "muyu login ollama",
		"[providers.ollama]\napi_key = 'sk-secret'":         `unknown key "providers.ollama.api_key"`,
		"[providers.ollama.models.m]\nprotocol = 'xml'":     "providers.ollama.models.m.protocol is \"xml\", but must be one of native, text",
		"[providers.ollama.models.m]\nprices.input = nan":   "providers.ollama.models.m.prices must be",
		"[providers.ollama]\ncontext = -1\neffort = 'hard'": "providers.ollama.context is -1",
	} {
		cfg := Default("")
		if err := cfg.parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestKeysNeverPassToCommands(t *testing.T) {
	cfg := parsed(t, "shell.pass_env = ['WORK', 'OPENROUTER_API_KEY']\nproviders.ollama.key_env = 'WORK'")
	if got := cfg.Shell.WithoutSecrets([]string{"Work=k", "OPENROUTER_API_KEY=k", "DEEPSEEK_API_KEY=k", "A=b"}); !slices.Equal(got, []string{"A=b"}) {
		t.Errorf("got %v", got)
	}
}

func TestAValueWithAPasswordIsKeptFromCommands(t *testing.T) {
	shell := parsed(t, "").Shell
	for entry, passes := range map[string]bool{
		"DB=postgres://u:p@h/db": false, "DB=jdbc:mysql://u:p@h/db": false, "DB=redis://:100%@h": false, "MYSQL_PWD=a@b": false,
		"DB=jdbc:mysql://h/db?user=u&password=p": false, "DB=Server=h;Pwd=p;": false, "DB=host=h password=p": false,
		"HTTPS_PROXY=http://u:p@h": true, "REPO=ssh://git@h:22/a": true, "SITE=http://h:80/@me": true, "PWD=/a@b": true, "DB=host=h password=": true,
	} {
		if got := shell.WithoutSecrets([]string{entry}); len(got) == 1 != passes {
			t.Errorf("%s: got %v", entry, got)
		}
	}
}
