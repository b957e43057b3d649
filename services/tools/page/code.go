package page

import (
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// codeBreak stands for a line break in code until the end, so that empty lines there are not merged.
const codeBreak = string(marker.MarkerCodeBlockNewline)

// renderCode fences a pre element, whether its lines end in line breaks or are elements.
func renderCode(pre *html.Node) string {
	code := codeText(pre)
	if code == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	return "\n\n" + fence + language(pre) + "\n" + strings.ReplaceAll(code, "\n", codeBreak) + "\n" + fence + "\n\n"
}

func codeText(pre *html.Node) string {
	var code strings.Builder
	endLine := func() {
		if code.Len() > 0 && !strings.HasSuffix(code.String(), "\n") {
			code.WriteByte('\n')
		}
	}
	var walk func(*html.Node)
	walk = func(parent *html.Node) {
		for n := range parent.ChildNodes() {
			switch {
			case n.Type == html.TextNode:
				code.WriteString(n.Data)
			case n.DataAtom == atom.Br:
				code.WriteByte('\n')
			case is(atom.Div, atom.P, atom.Li, atom.Tr)(n):
				endLine()
				walk(n)
				if next := n.NextSibling; next == nil || next.Type != html.TextNode || !strings.HasPrefix(next.Data, "\n") {
					endLine()
				}
			default:
				walk(n)
			}
		}
	}
	walk(pre)
	return strings.TrimLeft(strings.TrimRight(strings.ReplaceAll(code.String(), "\u00a0", " "), " \t\n"), "\n")
}

// language reads the labels that highlighters put on a block, its code element or its wrappers.
func language(pre *html.Node) string {
	n := pre
	if code := first(pre, is(atom.Code)); code != nil {
		n = code
	}
	for hops := 0; n != nil && hops < 4; n, hops = n.Parent, hops+1 {
		names := []string{attr(n, "data-lang"), attr(n, "data-language")}
		for class := range strings.FieldsSeq(attr(n, "class")) {
			for _, prefix := range []string{"language-", "lang-", "highlight-source-", "highlight-"} {
				if name, ok := strings.CutPrefix(class, prefix); ok {
					names = append(names, name)
				}
			}
		}
		for _, name := range names {
			if name != "" && name != "default" && !strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) && r != '+' && r != '#' }) {
				return name
			}
		}
	}
	return ""
}
