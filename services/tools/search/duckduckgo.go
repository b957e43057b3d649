package search

import (
	"net/url"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
)

// duckDuckGo reads both the HTML page and the lite one.
type duckDuckGo struct{}

func (duckDuckGo) request(query string) form {
	return form{fields: url.Values{"q": {withoutBangs(query)}, "b": {""}}, post: true}
}

func (duckDuckGo) read(body []byte, _ string) reply {
	r, _ := layout{
		link:      ".result:not(.result--ad) a.result__a, tr:not(.result-sponsored) > td a.result-link",
		challenge: "form#challenge-form",
		empty:     ".no-results",
		snippet:   duckDuckGoSnippet,
		target:    duckDuckGoTarget,
	}.read(body)
	return r
}

func duckDuckGoSnippet(link *html.Node) *html.Node {
	if ofClass("result__a")(link) {
		return nearby(link, ofClass("result"), ".result__snippet")
	}
	for row := range link.Ancestors() {
		if next := dom.NextElementSibling(row); row.Data == "tr" && next != nil {
			return dom.QuerySelector(next, ".result-snippet")
		}
	}
	return nil
}

func duckDuckGoTarget(link *url.URL) *url.URL {
	if link.Path == "/l/" && (link.Host == "" || hostedAt(link, "duckduckgo.com")) {
		var err error
		if link, err = url.Parse(link.Query().Get("uddg")); err != nil {
			return nil
		}
	}
	// Its help pages are fair results; its ads and further searches are not.
	if hostedAt(link, "duckduckgo.com") && (link.Path == "/y.js" || link.Query().Has("q")) {
		return nil
	}
	return link
}
