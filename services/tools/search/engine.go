package search

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"

	"github.com/muyu-harness/muyu/services/tools/untrusted"
)

// Kind is what came of asking an engine.
type Kind string

// The kinds. The first three are answers, and the rest failures.
const (
	Results       Kind = "results"
	Empty         Kind = "empty"
	OffTopic      Kind = "off_topic"
	Blocked       Kind = "blocked"
	UnknownLayout Kind = "unknown_layout"
	Unreachable   Kind = "unreachable"
	HTTPError     Kind = "http_error"
)

func (k Kind) answers() bool { return k == Results || k == Empty || k == OffTopic }

// Result is one hit.
type Result struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet"`
}

// reply is what an engine said, or why it said nothing.
type reply struct {
	kind    Kind
	results []Result
	detail  string
}

// engine knows how to put a query to one search engine and how to read its page.
type engine interface {
	request(query string) form
	read(body []byte, query string) reply
}

// form is a query as an engine wants it.
type form struct {
	fields url.Values
	post   bool
}

// layout is where things are on an engine's HTML page, as CSS selectors.
type layout struct {
	link      string // of each result that is not an ad
	challenge string
	empty     string
	snippet   func(link *html.Node) *html.Node
	// target gives the page that a link leads to, or nil for an ad or a link of the engine's own.
	target func(link *url.URL) *url.URL
}

// read looks at elements, never at words, because a page echoes the query.
// Results come first: a normal page may carry the parts of a challenge too.
func (l layout) read(body []byte) (reply, *html.Node) {
	doc, err := html.Parse(bytes.NewReader(affordable(body)))
	if err != nil {
		return reply{kind: UnknownLayout}, nil
	}
	var results []Result
	for _, link := range dom.QuerySelectorAll(doc, l.link) {
		if href, err := url.Parse(strings.TrimSpace(dom.GetAttribute(link, "href"))); err == nil {
			results = add(results, l.target(href), textOf(link), textOf(l.snippet(link)))
		}
	}
	switch {
	case len(results) > 0:
		return reply{kind: Results, results: results}, doc
	case dom.QuerySelector(doc, l.challenge) != nil:
		return reply{kind: Blocked}, doc
	case dom.QuerySelector(doc, l.empty) != nil:
		return reply{kind: Empty}, doc
	}
	return reply{kind: UnknownLayout}, doc
}

// add appends a result if it is a web page that is not yet listed.
func add(results []Result, target *url.URL, title, snippet string) []Result {
	if target == nil || target.Host == "" || target.Scheme != "http" && target.Scheme != "https" || len(results) == maxResults {
		return results
	}
	untrusted.EscapeQuery(target)
	r := Result{Title: untrusted.Line(title, 300), URL: target.String(), Snippet: untrusted.Line(snippet, 600)}
	if len(r.URL) > 4096 || slices.ContainsFunc(results, func(other Result) bool { return other.URL == r.URL }) {
		return results
	}
	return append(results, r)
}

func textOf(n *html.Node) string {
	if n == nil {
		return ""
	}
	return dom.TextContent(n)
}

// nearby finds the first match of the earliest selector in the item that encloses link.
func nearby(link *html.Node, isItem func(*html.Node) bool, selectors ...string) *html.Node {
	for item := range link.Ancestors() {
		if !isItem(item) {
			continue
		}
		for _, selector := range selectors {
			if n := dom.QuerySelector(item, selector); n != nil {
				return n
			}
		}
		break
	}
	return nil
}

func ofClass(name string) func(*html.Node) bool {
	return func(n *html.Node) bool { return slices.Contains(strings.Fields(dom.ClassName(n)), name) }
}

// hostedAt reports whether u is on a domain or below it.
func hostedAt(u *url.URL, domain string) bool {
	return strings.HasSuffix("."+strings.ToLower(u.Hostname()), "."+domain)
}

// withoutBangs quotes words such as !important, which some engines take for an order to go elsewhere.
func withoutBangs(query string) string {
	words := strings.Fields(query)
	for i, word := range words {
		if word[0] == '!' || word[0] == '\\' {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}
