package page

import (
	"strconv"
	"strings"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxScoredElements spares Readability whole manuals: its time grows faster than a page does.
const maxScoredElements = 20_000

// article has the elements that enclose text which Readability keeps.
// An element is true if it holds such text itself.
type article map[*html.Node]bool

// findArticle runs Readability on a numbered copy, and traces what is left of it back to doc.
func findArticle(doc *html.Node) article {
	const number = "data-muyu"
	originals := dom.GetElementsByTagName(doc, "*")
	if len(originals) > maxScoredElements {
		return nil
	}
	scored := dom.Clone(doc, true)
	for i, n := range dom.GetElementsByTagName(scored, "*") {
		dom.SetAttribute(n, number, strconv.Itoa(i))
	}
	parser := readability.NewParser()
	parser.KeepClasses = true // removing them takes time
	found, err := parser.ParseAndMutate(scored, nil)
	// Below its threshold, Readability has given up and returned the whole page.
	if err != nil || found.Node == nil || utf8.RuneCountInString(dom.TextContent(found.Node)) < parser.CharThresholds {
		return nil
	}
	a := article{}
	for text := range found.Node.Descendants() {
		if text.Type != html.TextNode || strings.TrimSpace(text.Data) == "" {
			continue
		}
		for holder := range text.Ancestors() {
			if i, err := strconv.Atoi(attr(holder, number)); err == nil {
				a.add(originals[i])
				break
			}
		}
	}
	return a
}

func (a article) add(holder *html.Node) {
	a[holder] = true
	for up := holder.Parent; up != nil && !a.isIn(up); up = up.Parent {
		a[up] = false
	}
}

// isIn reports whether some of the article is in n.
func (a article) isIn(n *html.Node) bool {
	_, ok := a[n]
	return ok
}

// innermost is the smallest element below n that holds the whole article and can stand alone.
func (a article) innermost(n *html.Node) *html.Node {
	if len(a) == 0 {
		return nil
	}
	var holders []*html.Node
	for child := range n.ChildNodes() {
		if a.isIn(child) {
			holders = append(holders, child)
		}
	}
	if a[n] || len(holders) != 1 || isTechnical(n) || is(atom.Ul, atom.Ol, atom.Dl)(n) {
		return n
	}
	return a.innermost(holders[0])
}
