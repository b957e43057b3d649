package page

import (
	"bytes"
	"cmp"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/marker"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// render leaves Markdown to the library, but for the elements that it loses or garbles.
func render(content *html.Node, location *url.URL) (string, error) {
	conv := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), strikethrough.NewStrikethroughPlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false), commonmark.WithHorizontalRule("---")),
	))
	for _, tag := range []string{"dt", "dd", "tr", "td", "th", "caption", "center", "summary", "legend"} {
		conv.Register.TagType(tag, converter.TagTypeBlock, converter.PriorityEarly)
	}
	conv.Register.TextTransformer(protectEntities, converter.PriorityEarly)
	conv.Register.TextTransformer(relaxEscapes, converter.PriorityLate)
	conv.Register.Renderer(func(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
		var markdown string
		switch n.DataAtom {
		case atom.A:
			markdown = renderLink(ctx, n, location)
		case atom.Img:
			markdown = renderImage(n, location)
		case atom.Pre:
			markdown = renderCode(n)
		case atom.Blockquote:
			markdown = renderQuote(ctx, n)
		case atom.Table:
			markdown = "\n\n" + renderTable(ctx, n) + "\n\n"
		case atom.Sup:
			markdown = renderExponent(ctx, n)
		case atom.Button:
			markdown = inner(ctx, n) + " "
		default:
			return converter.RenderTryNext
		}
		_, _ = w.WriteString(markdown) // it is a buffer
		return converter.RenderSuccess
	}, converter.PriorityEarly)
	// The library's clean-up passes may replace the node that they are given.
	root := content
	if content.Parent != nil {
		content.Parent.RemoveChild(content)
		root = &html.Node{Type: html.DocumentNode}
		root.AppendChild(content)
	}
	markdown, err := conv.ConvertNode(root)
	return string(markdown), err
}

// inner renders the children of n.
func inner(ctx converter.Context, n *html.Node) string {
	var buf bytes.Buffer
	ctx.RenderChildNodes(ctx, &buf, n)
	return buf.String()
}

// absolute resolves a link, and is "" for one that leads to no document.
func absolute(location *url.URL, href string) string {
	if href = strings.TrimSpace(href); href == "" {
		return ""
	}
	u, err := location.Parse(href)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" && u.Scheme != "mailto" && u.Scheme != "ftp" {
		return ""
	}
	link := u.String()
	for _, escape := range [][2]string{{" ", "%20"}, {"(", "%28"}, {")", "%29"}, {"<", "%3C"}, {">", "%3E"}} {
		link = strings.ReplaceAll(link, escape[0], escape[1])
	}
	return link
}

// renderLink writes a link within the page as plain text: the reader has all of the page.
func renderLink(ctx converter.Context, n *html.Node, location *url.URL) string {
	href := attr(n, "href")
	link := absolute(location, href)
	if link == "" || strings.HasPrefix(href, "#") || first(n, is(atom.Pre, atom.Table)) != nil {
		return inner(ctx, n)
	}
	text := inner(ctx.WithValue("is_inside_link", true), n) // the library then escapes brackets
	label := strings.Join(strings.Fields(text), " ")
	if label == "" {
		return text
	}
	before, after := text[:len(text)-len(strings.TrimLeft(text, " \n"))], text[len(strings.TrimRight(text, " \n")):]
	return before + "[" + label + "](" + link + ")" + after
}

// renderImage keeps the images that say what they show.
func renderImage(n *html.Node, location *url.URL) string {
	alt := strings.Join(strings.Fields(attr(n, "alt")), " ")
	alt = strings.ReplaceAll(strings.ReplaceAll(alt, "[", "("), "]", ")")
	if alt == "" {
		return ""
	}
	return "![" + alt + "](" + cmp.Or(absolute(location, attr(n, "data-src")), absolute(location, attr(n, "src"))) + ")"
}

// renderExponent keeps 2<sup>10</sup> from reading as 210.
func renderExponent(ctx converter.Context, n *html.Node) string {
	text := inner(ctx, n)
	if start, _ := utf8.DecodeRuneInString(text); unicode.IsDigit(start) || start == '-' || start == '−' || len(text) == 1 {
		return "^" + text
	}
	return text
}

// renderQuote also prefixes the lines of code blocks, which the library leaves outside the quote.
func renderQuote(ctx converter.Context, n *html.Node) string {
	text := paragraphs(inner(ctx, n))
	if text == "" {
		return ""
	}
	return "\n\n> " + strings.ReplaceAll(strings.ReplaceAll(text, "\n", "\n> "), codeBreak, codeBreak+"> ") + "\n\n"
}

// paragraphs leaves one empty line between blocks, and none around them.
func paragraphs(text string) string {
	var blocks []string
	for block := range strings.SplitSeq(text, "\n\n") {
		if block = strings.Trim(block, "\n"); strings.TrimSpace(block) != "" {
			blocks = append(blocks, block)
		}
	}
	return strings.TrimSpace(strings.Join(blocks, "\n\n"))
}

// protectEntities keeps a page's own "&lt;" apart from those that the library is about to write.
func protectEntities(_ converter.Context, text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "&lt;", "&amp;lt;"), "&gt;", "&amp;gt;")
}

// relaxEscapes undoes the escapes that Markdown does not need. A model copies
// what it reads, and max\_size or a -&gt; b is no longer what the page said.
func relaxEscapes(_ converter.Context, text string) string {
	if strings.HasPrefix(text, "&gt;") {
		text = string(marker.MarkerEscaping) + ">" + text[len("&gt;"):]
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "&gt;", ">"), "&lt; ", "< ")
	text = strings.ReplaceAll(text, "&lt;", `\<`)
	pieces := strings.Split(text, string(marker.MarkerEscaping)+"_")
	var out strings.Builder
	for i, piece := range pieces {
		if i > 0 {
			last, _ := utf8.DecodeLastRuneInString(pieces[i-1])
			next, _ := utf8.DecodeRuneInString(piece)
			if !isWordRune(last) || !isWordRune(next) {
				out.WriteRune(marker.MarkerEscaping)
			}
			out.WriteByte('_')
		}
		out.WriteString(piece)
	}
	return out.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
