package page

import (
	"cmp"
	"strings"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tidy removes what nobody reads, and puts formulas in their TeX form.
// Hidden blocks stay: on documentation pages they are the other tabs.
func tidy(doc *html.Node) {
	prune(doc, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Title, atom.Script, atom.Style, atom.Link, atom.Svg, atom.Canvas, atom.Iframe, atom.Noscript, atom.Noframes,
			atom.Select, atom.Datalist, atom.Input, atom.Rp:
			return true
		case atom.Template:
			return attr(n, "shadowrootmode") == ""
		case atom.Math:
			spellFormula(n)
		case atom.Button:
			// Tabs and the headings of accordions name what follows them.
			return attr(n, "role") != "tab" && (!isHeading(n.Parent) || prose(n) < prose(n.Parent) && attr(n, "aria-expanded") == "")
		case atom.A:
			return isPermalink(n)
		case atom.Span, atom.Td, atom.Div:
			// The second is the drawing of a formula that has been spelt out.
			return isGutter(n) || attr(n, "aria-hidden") == "true" && n.PrevSibling != nil && endsInFormula(n.PrevSibling)
		}
		// A byte order mark, which the decoders pass on, is parsed as text.
		return n.Type == html.CommentNode || n.Type == html.TextNode && strings.TrimRight(n.Data, " \n") == "\ufeff"
	})
	flatten(doc, maxIndents)
}

// maxIndents is how deeply lists and quotes nest. Each level copies and lengthens every line within it.
const maxIndents = 16

// flatten makes plain blocks of the lists and quotes below so many others.
func flatten(parent *html.Node, indents int) {
	for n := range parent.ChildNodes() {
		left := indents
		if is(atom.Blockquote, atom.Ul, atom.Ol)(n) {
			left--
		}
		if left < 0 && is(atom.Blockquote, atom.Ul, atom.Ol, atom.Li)(n) {
			n.DataAtom, n.Data = atom.Div, "div"
		}
		flatten(n, left)
	}
}

func isHeading(n *html.Node) bool {
	return is(atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6)(n)
}

// isPermalink matches the ¶, § or # beside a heading, and a line's number that links to the line.
func isPermalink(a *html.Node) bool {
	fragment, ok := strings.CutPrefix(attr(a, "href"), "#")
	if !ok || a.FirstChild == nil {
		return false
	}
	text := dom.TextContent(a)
	return text != "" && strings.Trim(text, "¶§#🔗\u200b\uf0c1 \n\t") == "" ||
		isNumber(text) && strings.TrimLeft(fragment, "Ll") == strings.TrimSpace(text) && (attr(a, "id") == fragment || attr(a, "name") == fragment)
}

// isGutter matches the line numbers beside code.
func isGutter(n *html.Node) bool {
	for class := range strings.FieldsSeq(attr(n, "class")) {
		switch class {
		case "linenos", "lineno", "linenumber", "line-number", "line-numbers", "gutter", "ln", "lnt":
			return isNumber(dom.TextContent(n))
		}
	}
	return false
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789 \n") == "" }

func spellFormula(math *html.Node) {
	tex := ""
	if source := first(math, func(n *html.Node) bool { return attr(n, "encoding") == "application/x-tex" }); source != nil {
		tex = dom.TextContent(source)
	}
	if tex = strings.TrimSpace(cmp.Or(tex, attr(math, "alttext"))); tex != "" {
		math.Data = "code" // so that its backslashes are not escaped
		dom.SetTextContent(math, "$"+tex+"$")
	}
}

func endsInFormula(n *html.Node) bool {
	return n.DataAtom == atom.Math || n.LastChild != nil && n.LastChild.DataAtom == atom.Math
}
