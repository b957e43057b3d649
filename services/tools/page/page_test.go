package page

import (
	"flag"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/go-shiori/dom"
	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestMarkdown(t *testing.T) {
	for _, c := range []struct{ name, html, want string }{
		{"links", `<p><a href="../a b?x=1+2&amp;y=/">one</a> <a href="javascript:go()">two</a> <a href="#here">three</a> <a href="/x_(y)">[4]</a>`,
			`[one](https://example.org/a%20b?x=1+2&y=/) two three [\[4\]](https://example.org/x_%28y%29)`},
		{"base", `<base href="//cdn.example/v2/"><a href="a">a</a>`, `[a](https://cdn.example/v2/a)`},
		{"images", `<img src="a.png" alt="A map"><img src="pixel.gif"><img alt="dot" src="data:image/png;base64,AAAA">`, `![A map](https://example.org/docs/a.png)![dot]()`},
		{"escapes", `<p>max_size a -> b, 1 &lt; 2, Vec&lt;T> and &amp;lt; 2<sup>10</sup>`, `max_size a -> b, 1 < 2, Vec\<T> and &amp;lt; 2^10`},
		{"heading", `<h2>Use<a href="#use">¶</a><button>Copy</button></h2><script>x()</script><h3><button>Why?</button></h3>`, "## Use\n\n### Why?"},
		{"bare pre", "<div class=highlight-python><pre><span class=linenos>1</span>a_b *c*\n\n\n  &lt;d>\n</pre></div>", "```python\na_b *c*\n\n\n  <d>\n```"},
		{"lines as elements", "<pre><div>a<br></div><div><br></div><div>b</div>\n<div>```</div></pre>", "``````\na\n\nb\n```\n``````"},
		{"code in a quote", "<blockquote><p>See</p><pre>a\nb</pre></blockquote>", "> See\n> \n> ```\n> a\n> b\n> ```"},
		{"deep quotes", strings.Repeat("<blockquote>", 500) + "a", strings.Repeat("> ", maxIndents) + "a"},
		{"deep lists", strings.Repeat("<ul><li>", 250) + "a", strings.Repeat("- ", maxIndents) + "a"},
		{"linked line numbers", "<pre><a href=#1 id=1>1</a>a\n<a href=#2 id=2>2</a>b</pre>", "```\na\nb\n```"},
		{"gutter", "<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"},
		{"table", `<table><caption>Keys</caption><tr><th>A<th>B<th>C<tr><td rowspan=2>x<td colspan=2><code>a|b</code><tr><td><ul><li>1<li>2</ul><td>|</table>`,
			"Keys\n\n| A | B | C |\n| --- | --- | --- |\n| x | `a\\|b` |  |\n| x | - 1<br>- 2 | \\| |"},
		{"wide span", `<table><tr><th>A<th>B<tr><td colspan=99999999 rowspan=99999999>x</table>`, "| A | B |\n| --- | --- |\n| x |  |"},
		{"layout table", `<table><tr><td><h1>Hi</h1><td>there</table>`, "# Hi\n\nthere"},
		{"formula", `<span><span><math><semantics><mi>x</mi><annotation encoding="application/x-tex">\sqrt{x}</annotation></semantics></math></span><span aria-hidden=true>√x</span></span>`, "`$\\sqrt{x}$`"},
		{"refresh", `<meta http-equiv=Refresh content="0; URL='new.html'">`, "The page leads to <https://example.org/docs/new.html>."},
		{"only navigation", `<nav><a href=/a>A</a></nav>`, "[A](https://example.org/a)"},
	} {
		if got := convert(t, c.html, false).Markdown; got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
		}
	}
}

func TestMainContent(t *testing.T) {
	text := func(word string, n int) string {
		return strings.Repeat("<p>"+strings.Repeat(word+" is a word, and this sentence is about it. ", 4)+"</p>", n)
	}
	around := func(content string) string {
		return `<title>Knock twice</title><div class="top-menu"><a href=/>MENU</a></div><nav>MENU</nav>` + content + `<footer><a href=/about>MENU</a></footer>`
	}
	for name, c := range map[string]struct{ html, want string }{
		"article":    {`<div><div><h1>Knock twice</h1></div><div>` + text("story", 8) + `<div class=share>MENU</div></div></div>`, "Knock story"},
		"hidden tab": {`<div class=article>` + text("guide", 8) + `</div><div hidden class=sidebar><pre>install</pre></div>`, "guide install"},
		"thread":     {`<div class=post><div>` + text("question", 9) + `</div></div><div class=post><div class=comment>` + text("answer", 3) + `</div></div>`, "question answer"},
		"index":      {`<div><p>Welcome, reader, to the manual.</p></div><ul><li><a href=1>first</a><li><a href=2>second</a></ul>`, "Welcome first second"},
		"landmark":   {`<div class=content>` + text("notice", 5) + `</div><main><a href=1>first</a></main>`, "first"},
	} {
		p := convert(t, around(c.html), false)
		for word := range strings.FieldsSeq(c.want) {
			if !strings.Contains(p.Markdown, word) || strings.Contains(p.Markdown, "MENU") || p.Title != "Knock twice" {
				t.Errorf("%s: want %q and no menu in %+v", name, word, p)
			}
		}
		if whole := convert(t, around(c.html), true); !strings.Contains(whole.Markdown, "MENU") {
			t.Errorf("%s: the whole page has no menu", name)
		}
	}
}

func TestCodeComesBackUnchangedFromAnyNesting(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code := "x" + rapid.StringMatching("[a`~<>&|*_\\\\# \n木]{0,30}").Draw(t, "code") + "y"
		wrappers := rapid.SliceOfN(rapid.SampledFrom([]string{"<blockquote>", "<ul><li>", "<ol><li>a", "<div>", "<dl><dd>", "<table><tr><td>", "<a href=/x>"}), 0, 4).Draw(t, "wrappers")
		markdown := convert(t, strings.Join(wrappers, "")+"<pre>"+html.EscapeString(code)+"</pre>", false).Markdown
		blocks := dom.GetElementsByTagName(reread(t, markdown), "pre")
		// Markdown does not keep the spaces of a blank line in a list.
		if len(blocks) != 1 || !slices.Equal(lines(dom.TextContent(blocks[0])), lines(code)) {
			t.Fatalf("the code is lost in\n%s", markdown)
		}
	})
}

func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		all = append(all, strings.TrimRight(line, " \n"))
	}
	return all
}

func TestTagSoupLosesNoWord(t *testing.T) {
	tags := strings.Fields("p div b i a ul ol li table tr td th caption pre code h2 blockquote dl dt dd span br main sup")
	rapid.Check(t, func(t *rapid.T) {
		source, count := "", 0
		for _, tag := range rapid.SliceOfN(rapid.SampledFrom(tags), 1, 25).Draw(t, "tags") {
			source += rapid.SampledFrom([]string{"<", "<", "</"}).Draw(t, "open") + tag + ">"
			if rapid.Bool().Draw(t, "text") {
				source, count = source+" word ", count+1
			}
		}
		convert(t, source, false)
		if got := convert(t, source, true).Markdown; strings.Count(got, "word") != count {
			t.Fatalf("%s\nbecame\n%s", source, got)
		}
	})
}
