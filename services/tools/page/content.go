package page

import (
	"strings"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// leastProse is the size in bytes below which text is a caption or a notice, not an article or a post.
const leastProse = 250

// mainContent finds the part of a page that is worth reading, and strips it of furniture.
//
// Readability only points at the article. Its own output lacks code, tables and
// lists of links that it took for clutter, so the page's tree is what is rendered.
func mainContent(doc *html.Node, title string) *html.Node {
	region := landmark(doc)
	var article article
	if region == doc || len(dom.GetElementsByTagName(region, "pre")) < 3 {
		article = findArticle(doc)
	}
	core := article.innermost(doc)
	if core != nil && !contains(region, core) { // they disagree, so both are kept
		core = enclose(core, region)
		region = core
	}
	furniture := furnitureIn(region, article)
	left, _ := weigh(region)
	for _, n := range furniture {
		all, _ := weigh(n)
		left -= all
	}
	if left == 0 { // a page of nothing but navigation
		return region
	}
	dom.RemoveNodes(furniture, nil)
	if core == nil || prose(core) < leastProse {
		return region
	}
	return widen(core, region, title)
}

// landmark is the element that the page itself calls its main content, or else doc.
func landmark(doc *html.Node) *html.Node {
	best, most := doc, 0
	for n := range doc.Descendants() {
		if n.DataAtom == atom.Main || attr(n, "role") == "main" {
			if all, _ := weigh(n); all > most {
				best, most = n, all
			}
		}
	}
	return best
}

// widen grows the article until it has the region's headline, code and data, and
// most of its text. An index or a thread has no one article to point at.
func widen(core, region *html.Node, title string) *html.Node {
	for n := range region.Descendants() {
		if isTechnical(n) || n.DataAtom == atom.H1 && isHeadline(n, title) {
			core = enclose(core, n)
		}
	}
	for n := core; n != region; n = n.Parent {
		if hasTwin(n) {
			core = n.Parent
		}
	}
	all, linked := weigh(region)
	for ; core != region; core = core.Parent {
		has, hasLinked := weigh(core)
		wider, _ := weigh(core.Parent)
		// A little more beside it is kept too: it may be an introduction or a last note.
		if 2*(has-hasLinked) >= all-linked && 5*has >= all && wider > has+has/5 {
			break
		}
	}
	return core
}

// enclose is the smallest element that holds both a and b.
func enclose(a, b *html.Node) *html.Node {
	for !contains(a, b) {
		a = a.Parent
	}
	return a
}

func isTechnical(n *html.Node) bool {
	return n.DataAtom == atom.Pre || n.DataAtom == atom.Table && hasHeader(n)
}

// isHeadline tells the heading of the page from one that names the site.
func isHeadline(h1 *html.Node, title string) bool {
	text := strings.Join(strings.Fields(dom.TextContent(h1)), " ")
	return strings.Contains(title, text) && 2*len(text) > len(title)
}

// hasTwin reports whether n is one of several sections or posts: a sibling has its tag and class, and prose.
func hasTwin(n *html.Node) bool {
	for other := range n.Parent.ChildNodes() {
		if other != n && other.DataAtom == n.DataAtom && attr(other, "class") == attr(n, "class") && prose(other) >= leastProse && !mostlyLinks(other) {
			return true
		}
	}
	return false
}

func prose(n *html.Node) int {
	all, linked := weigh(n)
	return all - linked
}
