package page

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// furnitureIn lists what surrounds content on any site: menus, footers, share bars and the like.
func furnitureIn(root *html.Node, a article) (found []*html.Node) {
	for n := range root.ChildNodes() {
		switch {
		case n.Type != html.ElementNode, n.DataAtom == atom.Pre, n.DataAtom == atom.Code:
		case !a.isIn(n) && isFurniture(n, len(a) > 0) && first(n, isTechnical) == nil:
			found = append(found, n)
		default:
			found = append(found, furnitureIn(n, a)...)
		}
	}
	return found
}

// isFurniture trusts an element's tag and role. Names mislead (a manual has a
// section "navigation"), so they count only for what is mostly links, or for
// what Readability has also left out.
func isFurniture(n *html.Node, leftOut bool) bool {
	switch attr(n, "role") {
	case "navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar", "dialog", "alertdialog":
		return true
	}
	switch n.DataAtom {
	case atom.Nav, atom.Dialog:
		return true
	case atom.Header, atom.Footer, atom.Aside, atom.Form:
		return mostlyLinks(n) && first(n, is(atom.H1)) == nil || leftOut && n.DataAtom == atom.Footer
	case atom.Div, atom.Section, atom.Ul, atom.Ol, atom.Table, atom.Td:
		class := attr(n, "class") // an id is weaker evidence: it is often made from a heading
		return anyWord(class+" "+attr(n, "id"), isNavigationWord) && mostlyLinks(n) || leftOut && anyWord(class, isClutterWord)
	}
	return false
}

func mostlyLinks(n *html.Node) bool {
	all, linked := weigh(n)
	return 2*linked >= all
}

func isNavigationWord(word string) bool {
	for _, part := range []string{"nav", "menu", "sidebar", "breadcrumb", "footer", "related", "share", "social"} {
		if strings.HasPrefix(word, part) || strings.HasSuffix(word, part) {
			return true
		}
	}
	return false
}

func isClutterWord(word string) bool {
	switch word {
	case "ad", "ads", "advert", "advertisement", "promo", "newsletter", "subscribe", "cookie", "consent", "share", "sharing", "social", "related", "footer":
		return true
	}
	return false
}
