package config

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Web is the [web] section.
type Web struct {
	UserAgent        string `toml:"user_agent"`
	FetchTimeoutMS   int    `toml:"fetch_timeout_ms"`
	MaxRedirects     int    `toml:"max_redirects"`
	DownloadCapBytes int64  `toml:"download_cap_bytes"`
	BodyCapChars     int    `toml:"body_cap_chars"`
	// AllowHosts lists the host:port pairs that may be fetched although they are not public.
	AllowHosts []string `toml:"allow_hosts"`
	// AllowFakeIP accepts the DNS answers that proxies such as Clash invent.
	AllowFakeIP bool `toml:"allow_fake_ip"`

	Engines           []string `toml:"engines"` // see EngineOrder
	DuckDuckGoURL     string   `toml:"duckduckgo_url"`
	DuckDuckGoLiteURL string   `toml:"duckduckgo_lite_url"`
	BingURL           string   `toml:"bing_url"`
	MojeekURL         string   `toml:"mojeek_url"`
	SearXNGURL        string   `toml:"searxng_url"`
}

// The search engines.
const (
	DuckDuckGo     = "duckduckgo"
	DuckDuckGoLite = "duckduckgo_lite"
	Bing           = "bing"
	Mojeek         = "mojeek"
	SearXNG        = "searxng"
)

func defaultWeb() Web {
	return Web{
		UserAgent: "Mozilla/5.0 (compatible; Muyu)", FetchTimeoutMS: 45_000, MaxRedirects: 5,
		DownloadCapBytes: 25_000_000, BodyCapChars: 100_000, AllowFakeIP: true,
		DuckDuckGoURL:     "https://html.duckduckgo.com/html/",
		DuckDuckGoLiteURL: "https://lite.duckduckgo.com/lite/",
		BingURL:           "https://www.bing.com/search",
		MojeekURL:         "https://www.mojeek.com/search",
	}
}

// Endpoints gives each engine's URL. SearXNG has one only if the user set it.
func (w Web) Endpoints() map[string]string {
	return map[string]string{
		DuckDuckGo: w.DuckDuckGoURL, DuckDuckGoLite: w.DuckDuckGoLiteURL,
		Bing: w.BingURL, Mojeek: w.MojeekURL, SearXNG: w.SearXNGURL,
	}
}

// EngineOrder lists the engines to try, each once. DuckDuckGo's lite page
// follows its HTML page, unless the user gave it a place of its own.
func (w Web) EngineOrder() []string {
	names := w.Engines
	if names == nil {
		names = []string{DuckDuckGo, Bing, Mojeek}
		if w.SearXNGURL != "" {
			names = slices.Insert(names, 0, SearXNG)
		}
	}
	var order []string
	for _, name := range names {
		if name = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(order, name) {
			order = append(order, name)
		}
	}
	if i := slices.Index(order, DuckDuckGo); i >= 0 && !slices.Contains(order, DuckDuckGoLite) {
		order = slices.Insert(order, i+1, DuckDuckGoLite)
	}
	return order
}

func (w Web) check() error {
	errs := []error{
		within("web.fetch_timeout_ms", w.FetchTimeoutMS, 100, 300_000),
		within("web.max_redirects", w.MaxRedirects, 0, 20),
		within("web.download_cap_bytes", w.DownloadCapBytes, 1024, 200_000_000),
		within("web.body_cap_chars", w.BodyCapChars, 100, 2_000_000),
		w.checkEngines(),
	}
	if strings.TrimSpace(w.UserAgent) == "" || strings.ContainsFunc(w.UserAgent, unicode.IsControl) {
		errs = append(errs, errors.New("web.user_agent must be one line of text"))
	}
	for _, entry := range w.AllowHosts {
		host, port, _ := net.SplitHostPort(entry)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.ContainsAny(host, "*/ ") {
			errs = append(errs, fmt.Errorf(`web.allow_hosts has %q, but each entry must be an exact host:port, such as "localhost:3000"`, entry))
		}
	}
	return errors.Join(errs...)
}

func (w Web) checkEngines() error {
	order, endpoints := w.EngineOrder(), w.Endpoints()
	if len(order) == 0 {
		return errors.New("web.engines is empty; name an engine or remove the key")
	}
	for _, name := range append(order, Bing) { // bing_search needs Bing whatever the order
		endpoint, known := endpoints[name]
		if !known {
			return fmt.Errorf("web.engines has %q, but the engines are duckduckgo, duckduckgo_lite, bing, mojeek and searxng", name)
		}
		// The value is not shown: it may hold a password.
		if !isWebURL(endpoint) {
			return fmt.Errorf(`web.%s_url must be the full URL of the engine's search page, such as "https://example.org/search"`, name)
		}
	}
	return nil
}
