package page

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// shown counts a word in the text that a browser would show.
func shown(n *html.Node, word string) (count int) {
	if n.Type == html.TextNode {
		return strings.Count(n.Data, word)
	}
	for child := range n.ChildNodes() {
		if !is(atom.Head, atom.Textarea, atom.Meta, atom.Hr, atom.Img, atom.Br)(child) {
			count += shown(child, word)
		}
	}
	return count
}

func FuzzConvert(f *testing.F) {
	for _, seed := range []string{
		`<title>T</title><base href=/b/><nav><a href=a>word</a></nav><main><h1>T<a href=#t>¶</a></h1><p>word &lt; a_b 2<sup>3</sup> <b>word</b> <del>word</del><img alt=a src=b></main><footer>word</footer>`,
		`<table><caption>word</caption><tr><th>word<th colspan=2>b<tr><td rowspan=2>word|<td><pre>word</pre><tr><td><ul><li>word</ul></table>`,
		"<blockquote><ol start=3><li><pre class=language-go><span class=ln>1</span>word\n```<div>word</div></pre></ol></blockquote><dl><dt>word<dd><code>word</code></dl>",
		`<math alttext=x><mi>word</mi></math><span aria-hidden=true>word</span><button role=tab>word</button><template shadowrootmode=open>word</template><meta http-equiv=refresh content="0;url=a">`,
		`<div class=post><p>` + strings.Repeat("A word, and more of the same. ", 20) + `</div><div class="share menu"><a href=x>word</a></div>`,
	} {
		f.Add(seed)
	}
	location := &url.URL{Scheme: "https", Host: "example.org"}
	f.Fuzz(func(t *testing.T, source string) {
		source = strings.ToValidUTF8(source, "?")
		tidied, err := html.Parse(strings.NewReader(source))
		if err != nil {
			return
		}
		tidy(tidied)
		for _, whole := range []bool{false, true} {
			p, err := Convert(parse(t, source), location, whole)
			switch {
			case err != nil:
				t.Fatal(err)
			case !utf8.ValidString(p.Markdown + p.Title), strings.ContainsAny(p.Markdown, "\a"+codeBreak):
				t.Fatalf("%q holds what is not text", p)
			case len(p.Markdown) > 1000*(len(source)+1):
				t.Fatalf("%d bytes became %d", len(source), len(p.Markdown))
			case whole && strings.Count(p.Markdown, "word") < shown(tidied, "word"):
				t.Fatalf("a word is lost in %q", p.Markdown)
			}
		}
	})
}
