package search

import (
	"net/url"

	"golang.org/x/net/html"
)

type mojeek struct{}

func (mojeek) request(query string) form { return form{fields: url.Values{"q": {query}}} }

func (mojeek) read(body []byte, _ string) reply {
	r, _ := layout{
		link:      "ul.results-standard > li h2 a",
		challenge: "altcha-widget, form[action*=captcha], .captcha-wrap",
		empty:     `.results:not(:has(ul.results-standard > li)):contains("No pages found")`,
		snippet: func(link *html.Node) *html.Node {
			return nearby(link, func(n *html.Node) bool { return n.Data == "li" }, "p.s")
		},
		target: func(link *url.URL) *url.URL {
			if hostedAt(link, "mojeek.com") && link.Path == "/search" {
				return nil
			}
			return link
		},
	}.read(body)
	return r
}
