package search

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type capture struct {
	name                           string
	body                           []byte
	Engine, Kind, Query, Relevance string
	Results                        []Result
}

func (c capture) read() reply {
	name, _, _ := strings.Cut(c.Engine, "-")
	return map[string]engine{"duckduckgo": duckDuckGo{}, "bing": bing{}, "mojeek": mojeek{}, "searxng": searXNG{}}[name].read(c.body, c.Query)
}

func captures(t testing.TB) (all []capture) {
	labels, _ := filepath.Glob("../../../../shared/web/serp/*.expected.json")
	if len(labels) == 0 {
		t.Skip("the captured pages in ../shared/web/serp are absent")
	}
	for _, label := range labels {
		stem := strings.TrimSuffix(label, ".expected.json")
		c := capture{name: filepath.Base(stem)}
		data, err := os.ReadFile(label)
		if err = cmp.Or(err, json.Unmarshal(data, &c)); err != nil {
			t.Fatal(err)
		}
		extension := ".html"
		if c.Engine == "searxng" {
			extension = ".json"
		}
		if c.body, err = os.ReadFile(stem + extension); err != nil {
			t.Fatal(err)
		}
		all = append(all, c)
	}
	return all
}

func TestCapturedPages(t *testing.T) {
	for _, c := range captures(t) {
		got, want := c.read(), Kind(c.Kind)
		if c.Relevance != "" {
			want = OffTopic
		}
		if got.kind != want || len(got.results) != len(c.Results) {
			t.Errorf("%s: got %s (%d), want %s (%d)", c.name, got.kind, len(got.results), want, len(c.Results))
			continue
		}
		for i, r := range got.results {
			if r != c.Results[i] {
				t.Errorf("%s:\n got %q\nwant %q", c.name, r, c.Results[i])
			}
		}
	}
}

func BenchmarkRead(b *testing.B) {
	all := captures(b)
	for i := 0; b.Loop(); i++ {
		all[i%len(all)].read()
	}
}

func duckLink(target string) string {
	return "//duckduckgo.com/l/?uddg=" + url.QueryEscape(target) + "&amp;rut=1"
}

func bingLink(target string) string {
	return "https://www.bing.com/ck/a?!&amp;&amp;p=1&amp;u=a1" + base64.RawURLEncoding.EncodeToString([]byte(target))
}

func duckItem(class, href, title string) string {
	return fmt.Sprintf(`<div class="result %s"><h2><a class="result__a" href="%s">%s</a></h2><a class="result__snippet">more</a></div>`, class, href, title)
}

func liteItem(class, href, title string) string {
	return fmt.Sprintf(`<tr class="%s"><td><a class="result-link" href="%s">%s</a><tr><td class="result-snippet">more`, class, href, title)
}

func bingItem(href, title string) string {
	return fmt.Sprintf(`<li class="b_algo"><a href="https://badge.example/">badge</a><h2><a href="%s">%s</a></h2>`+
		`<div class="b_caption"><p><span class="algoSlug_icon">WEB</span>more</p></div></li>`, href, title)
}

func bingPage(items ...string) string {
	return `<ol id="b_results">` + strings.Join(items, "") + `</ol>`
}

const (
	site          = "https://a.example/x?y=1%262"
	duckChallenge = `<form id="challenge-form"></form>`
	duckEmpty     = `<div class="no-results">No results.</div>`
	bingEmpty     = `<ol id="b_results"><li class="b_no">None</li></ol>`
	mojeekPage    = `<ul class="results-standard"><li><h2><a href="` + site + `">wooden fish</a></h2><p class="s">more</p></ul>`
)

func TestPagesAreToldApart(t *testing.T) {
	for _, c := range []struct {
		name   string
		engine engine
		page   string
		want   Kind
	}{
		{"ads and own links", duckDuckGo{}, duckItem("result--ad", "https://ad.example/", "ad") +
			duckItem("", duckLink("https://duckduckgo.com/y.js?ad=1"), "ad") + duckItem("", "https://duckduckgo.com/?q=more", "own") +
			duckItem("", "javascript:alert(1)", "script") + duckItem("", duckLink(site), "wooden\n fish") + duckItem("", site, "again"), Results},
		{"lite", duckDuckGo{}, "<table>" + liteItem("result-sponsored", "https://ad.example/", "ad") + liteItem("", duckLink(site), "wooden fish"), Results},
		{"results outrank a challenge", duckDuckGo{}, duckItem("", site, "wooden fish") + duckChallenge, Results},
		{"challenge", duckDuckGo{}, duckChallenge + duckEmpty, Blocked},
		{"empty", duckDuckGo{}, duckEmpty, Empty},
		{"an echoed query", duckDuckGo{}, `<input value="challenge-form no-results">`, UnknownLayout},
		{"bing", bing{}, bingPage(`<li class="b_ad"><ul>`+bingItem("https://ad.example/", "ad")+`</ul></li>`,
			bingItem("https://www.bing.com/aclk?x", "ad"), bingItem(bingLink("/videos/search?q=x"), "own"), bingItem(bingLink(site), "wooden fish")), Results},
		{"bing challenge", bing{}, `<div id="turnstile-widget"></div>`, Blocked},
		{"bing empty", bing{}, bingEmpty, Empty},
		{"bing off topic", bing{}, bingPage(bingItem(site, "pizza")), OffTopic},
		{"mojeek", mojeek{}, mojeekPage, Results},
		{"mojeek empty", mojeek{}, `<div class="results"><p>No pages found matching: x</div>`, Empty},
		{"searxng", searXNG{}, `{"results":[{"title":"wooden fish","url":"` + site + `","content":"more"},{"url":"magnet:?x"}]}`, Results},
		{"searxng empty", searXNG{}, `{"results":[],"unresponsive_engines":[]}`, Empty},
		{"searxng cut off", searXNG{}, `{"results":[],"unresponsive_engines":[["bing","timeout"]]}`, Unreachable},
		{"searxng without JSON", searXNG{}, `<html>`, UnknownLayout},
	} {
		got := c.engine.read([]byte(c.page), "wooden fish")
		if got.kind != c.want || c.want == Results && !slices.Equal(got.results, []Result{{"wooden fish", site, "more"}}) {
			t.Errorf("%s: got %s %q, want %s", c.name, got.kind, got.results, c.want)
		}
	}
}

func TestRelevance(t *testing.T) {
	for _, c := range []struct {
		query, page string
		want        Kind
	}{
		{"2026年杭州西湖区平均房租", bingPage(bingItem(site, "2026年日历")), OffTopic},
		{"杭州西湖区平均房租", bingPage(bingItem(site, "西湖区房租走势，杭州")), Results},
		{"Fish site:docs.other.org -cat -dog -cow", bingPage(bingItem(site, "fish")), Results},
		{"fihs", `<div id="sp_requery"></div>` + bingPage(bingItem(site, "fish")), Results},
		{"?!", bingPage(bingItem(site, "interrobang")), Results},
	} {
		if got := (bing{}).read([]byte(c.page), c.query).kind; got != c.want {
			t.Errorf("%s: got %s, want %s", c.query, got, c.want)
		}
	}
}

func TestAnyLinkAndTitleSurviveWrapping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		target := "https://a.example/" + url.PathEscape(rapid.StringN(0, 30, -1).Draw(t, "path")) + "?k=" + url.QueryEscape(rapid.StringN(0, 30, -1).Draw(t, "value"))
		title := rapid.StringMatching(`[a-z<>&"'木鱼;#]{1,20}`).Draw(t, "title")
		want := []Result{{title, target, "more"}}
		for e, page := range map[engine]string{
			duckDuckGo{}: duckItem("", duckLink(target), html.EscapeString(title)),
			bing{}:       bingPage(bingItem(bingLink(target), html.EscapeString(title))),
		} {
			if got := e.read([]byte(page), title); got.kind != Results || !slices.Equal(got.results, want) {
				t.Fatalf("%T: got %s %q, want %q", e, got.kind, got.results, want)
			}
		}
	})
}

func FuzzRead(f *testing.F) {
	for _, page := range []string{
		duckItem("", duckLink(site), "fish") + duckItem("result--ad", site, "ad") + duckChallenge + duckEmpty, "<table>" + liteItem("", site, "fish"),
		bingPage(bingItem(bingLink(site), "木鱼"), bingItem(site, "fish")), bingEmpty, mojeekPage,
		`{"results":[{"title":"a","url":"` + site + `","content":"b"}],"unresponsive_engines":[1]}`,
		duckItem("", duckLink("https://a.example/?q=\xc4\xbe \u009b"), "\x1b[2Jfish"),
	} {
		f.Add([]byte(page), "!fish 木鱼 -a site:b")
	}
	f.Fuzz(func(t *testing.T, page []byte, query string) {
		for _, e := range []engine{duckDuckGo{}, bing{}, mojeek{}, searXNG{}} {
			if sent := e.request(query).fields.Get("q"); len(strings.Fields(sent)) != len(strings.Fields(query)) {
				t.Fatalf("%T asks for %q", e, sent)
			}
			got, seen := e.read(page, query), map[string]bool{}
			if (got.kind == Results || got.kind == OffTopic) != (len(got.results) > 0) || len(got.results) > maxResults {
				t.Fatalf("%T: %s with %d results", e, got.kind, len(got.results))
			}
			for _, r := range got.results {
				u, err := url.Parse(r.URL)
				all := r.Title + r.URL + r.Snippet
				if err != nil || u.Host == "" || !strings.HasPrefix(u.Scheme, "http") || seen[r.URL] ||
					!utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) || utf8.RuneCountInString(all) > 5000 {
					t.Fatalf("%T lists %q", e, r)
				}
				seen[r.URL] = true
			}
		}
	})
}
