// Package page turns an HTML page into Markdown. It has no rule for any one site.
package page

import (
	"net/url"
	"strings"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Page is a converted page.
type Page struct {
	Title    string
	Markdown string
}

// Convert renders the main content of doc, or with whole all of it, and uses doc up.
func Convert(doc *html.Node, location *url.URL, whole bool) (Page, error) {
	var p Page
	if title := first(doc, func(n *html.Node) bool { return n.DataAtom == atom.Title && n.Namespace == "" }); title != nil {
		p.Title = strings.Join(strings.Fields(dom.TextContent(title)), " ")
	}
	if base := first(doc, func(n *html.Node) bool { return n.DataAtom == atom.Base && attr(n, "href") != "" }); base != nil {
		if u, err := location.Parse(strings.TrimSpace(attr(base, "href"))); err == nil {
			location = u
		}
	}
	onward := destinations(doc, location)
	tidy(doc)
	content := doc
	if !whole {
		content = mainContent(doc, p.Title)
	}
	markdown, err := render(content, location)
	if markdown == "" {
		markdown = onward
	}
	p.Markdown = markdown
	return p, err
}

// destinations lists where a page without text of its own sends a browser.
func destinations(doc *html.Node, base *url.URL) string {
	var lines []string
	for n := range doc.Descendants() {
		target := ""
		switch {
		case n.DataAtom == atom.Frame, n.DataAtom == atom.Iframe:
			target = attr(n, "src")
		case n.DataAtom == atom.Meta && strings.EqualFold(attr(n, "http-equiv"), "refresh"):
			_, target, _ = strings.Cut(attr(n, "content"), "=")
		}
		if link := absolute(base, strings.Trim(target, `'" `)); link != "" {
			lines = append(lines, "The page leads to <"+link+">.")
		}
	}
	return strings.Join(lines, "\n")
}
