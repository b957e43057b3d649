package search

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
)

type bing struct{}

func (bing) request(query string) form {
	market := "en-US"
	for _, script := range []struct {
		letters *unicode.RangeTable
		market  string
	}{{unicode.Han, "zh-CN"}, {unicode.Hiragana, "ja-JP"}, {unicode.Katakana, "ja-JP"}, {unicode.Hangul, "ko-KR"}} {
		if strings.ContainsFunc(query, func(r rune) bool { return unicode.Is(script.letters, r) }) {
			market = script.market
		}
	}
	return form{fields: url.Values{"q": {query}, "mkt": {market}}}
}

func (bing) read(body []byte, query string) reply {
	r, doc := layout{
		link:      "#b_results li.b_algo:not(.b_ad):not(.b_ad *) h2 a",
		challenge: "div.captcha, #turnstile-widget",
		empty:     "li.b_no",
		snippet:   bingSnippet,
		target:    bingTarget,
	}.read(body)
	// Bing may answer one word of a query, or another query. A correction that it announces is fair.
	if r.kind == Results && coverage(query, r.results) < leastCoverage && dom.QuerySelector(doc, "#sp_requery") == nil {
		r.kind = OffTopic
	}
	return r
}

func bingSnippet(link *html.Node) *html.Node {
	snippet := nearby(link, ofClass("b_algo"), ".b_caption p", "p")
	if snippet != nil {
		dom.RemoveNodes(dom.QuerySelectorAll(snippet, ".algoSlug_icon"), nil)
	}
	return snippet
}

func bingTarget(link *url.URL) *url.URL {
	if link.Path == "/ck/a" && (link.Host == "" || hostedAt(link, "bing.com")) {
		encoded := strings.TrimRight(strings.TrimPrefix(link.Query().Get("u"), "a1"), "=")
		decoded, err := base64.RawURLEncoding.DecodeString(encoded)
		if err != nil {
			return nil
		}
		if link, err = url.Parse(string(decoded)); err != nil {
			return nil
		}
	}
	if slices.Contains([]string{"bing.com", "www.bing.com", "cn.bing.com"}, strings.ToLower(link.Hostname())) ||
		hostedAt(link, "bing.com") && strings.HasPrefix(link.Path, "/acl") {
		return nil
	}
	return link
}
