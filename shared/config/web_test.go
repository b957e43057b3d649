package config

import (
	"strings"
	"testing"
)

func TestWebEngineOrder(t *testing.T) {
	for settings, want := range map[string]string{
		``: "duckduckgo duckduckgo_lite bing mojeek",
		`searxng_url = "http://localhost:8888/search"`:        "searxng duckduckgo duckduckgo_lite bing mojeek",
		`engines = ["Bing", "duckduckgo", "bing"]`:            "bing duckduckgo duckduckgo_lite",
		`engines = ["duckduckgo_lite", "bing", "duckduckgo"]`: "duckduckgo_lite bing duckduckgo",
	} {
		cfg := Default("")
		if err := cfg.parse([]byte("[web]\n" + settings)); err != nil || strings.Join(cfg.Web.EngineOrder(), " ") != want {
			t.Errorf("%s: got %q, %v", settings, cfg.Web.EngineOrder(), err)
		}
	}
}

func TestWebMistakesAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		`engines = []`:                            "web.engines is empty",
		`engines = ["google"]`:                    `"google"`,
		`engines = ["searxng"]`:                   "web.searxng_url",
		`bing_url = "bing.example"`:               "web.bing_url",
		`allow_hosts = ["localhost"]`:             "host:port",
		`allow_hosts = ["*.corp:80"]`:             "host:port",
		`allow_hosts = ["http://localhost:3000"]`: "host:port",
		`user_agent = "a\nb"`:                     "web.user_agent",
		`max_redirects = -1`:                      "web.max_redirects",
	} {
		cfg := Default("")
		if err := cfg.parse([]byte("[web]\n" + settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", settings, err)
		}
	}
}
