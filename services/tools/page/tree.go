package page

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// first finds the first element below root that matches.
func first(root *html.Node, match func(*html.Node) bool) *html.Node {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && match(n) {
			return n
		}
	}
	return nil
}

func is(tags ...atom.Atom) func(*html.Node) bool {
	return func(n *html.Node) bool { return slices.Contains(tags, n.DataAtom) }
}

// prune removes the nodes below root that match, and looks no further into those.
func prune(root *html.Node, match func(*html.Node) bool) {
	for n := root.FirstChild; n != nil; {
		next := n.NextSibling
		if match(n) {
			root.RemoveChild(n)
		} else {
			prune(n, match)
		}
		n = next
	}
}

func contains(ancestor, n *html.Node) bool {
	for n != nil && n != ancestor {
		n = n.Parent
	}
	return n != nil
}

// anyWord reports whether one of the words of a class or an id matches.
func anyWord(names string, match func(word string) bool) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(names), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if match(word) {
			return true
		}
	}
	return false
}

// weigh counts the bytes of text in n, spaces aside, and how many of them are in links.
func weigh(n *html.Node) (all, linked int) {
	if n.Type == html.TextNode {
		for i := range len(n.Data) {
			if n.Data[i] > ' ' {
				all++
			}
		}
		return all, 0
	}
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		a, l := weigh(child)
		all, linked = all+a, linked+l
	}
	if n.DataAtom == atom.A && attr(n, "href") != "" {
		linked = all
	}
	return all, linked
}
