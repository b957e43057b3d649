package page

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/go-shiori/dom"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// corpus lists the folders of real pages that match a pattern.
func corpus(t testing.TB, pattern string) []string {
	dirs, _ := filepath.Glob("../../../../shared/web/pages/" + pattern)
	if len(dirs) == 0 {
		t.Skip("the real pages in ../shared/web/pages are absent")
	}
	return dirs
}

func load(t testing.TB, elem ...string) string {
	data, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

type fataler interface{ Fatal(...any) }

func parse(t fataler, source string) *html.Node {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func convert(t fataler, source string, whole bool) Page {
	p, err := Convert(parse(t, source), &url.URL{Scheme: "https", Host: "example.org", Path: "/docs/page.html"}, whole)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// reread renders Markdown with another library, as a reader would understand it.
func reread(t fataler, markdown string) *html.Node {
	var out bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return parse(t, out.String())
}

// visible is the text of a tree, with a space between blocks.
func visible(n *html.Node) string {
	if n.Type == html.TextNode {
		return n.Data
	}
	var text strings.Builder
	for child := range n.ChildNodes() {
		text.WriteString(visible(child))
	}
	if is(atom.A, atom.Span, atom.Code, atom.Em, atom.Strong, atom.B, atom.I, atom.Sub, atom.Tt, atom.Var, atom.Wbr)(n) {
		return text.String()
	}
	return " " + text.String() + " "
}

// words splits text into words, of which each Chinese or Japanese character is one.
func words(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !isWordRune(r) })
}

// share is the part of the bag want that is in the bag got.
func share(want, got []string) float64 {
	bag, found := map[string]int{}, 0
	for _, word := range got {
		bag[word]++
	}
	for _, word := range want {
		if bag[word]--; bag[word] >= 0 {
			found++
		}
	}
	return float64(found) / float64(max(1, len(want)))
}

func TestRealPagesKeepTheirWords(t *testing.T) {
	for _, set := range []string{"readability", "docs"} {
		dirs := corpus(t, set+"/*")
		var recall, precision float64
		for _, dir := range dirs {
			var want []string
			if set == "docs" {
				want = words(load(t, dir, "expected.txt"))
			} else {
				want = words(visible(parse(t, load(t, dir, "expected.html"))))
			}
			got := words(visible(reread(t, convert(t, load(t, dir, "source.html"), false).Markdown)))
			r, p := share(want, got), share(got, want)
			t.Logf("%-22s recall %.3f, precision %.3f", filepath.Base(dir), r, p)
			if r < 0.95 {
				t.Errorf("%s: recall is %.3f", dir, r)
			}
			recall, precision = recall+r/float64(len(dirs)), precision+p/float64(len(dirs))
		}
		t.Logf("%s: mean recall %.3f, precision %.3f", set, recall, precision)
		if recall < 0.98 || precision < 0.85 {
			t.Errorf("%s: mean recall is %.3f and precision %.3f", set, recall, precision)
		}
	}
}

func letters(n *html.Node) string { return strings.Join(words(dom.TextContent(n)), "") }

// kept counts the elements of source that count, and those whose text is in such an element of got.
func kept(source, got *html.Node, tag string, text func(*html.Node) string) (found, all int) {
	var have []string
	for _, n := range dom.GetElementsByTagName(got, tag) {
		have = append(have, letters(n))
	}
	for _, n := range dom.GetElementsByTagName(source, tag) {
		if want := text(n); want != "" {
			all++
			if slices.ContainsFunc(have, func(h string) bool { return strings.Contains(h, want) }) {
				found++
			}
		}
	}
	return found, all
}

func codeLetters(pre *html.Node) string {
	if text := letters(pre); len(text) >= 8 {
		return text
	}
	return ""
}

func lastCellLetters(table *html.Node) string {
	if !hasHeader(table) {
		return ""
	}
	cells := slices.Concat(rowsOf(table)...)
	return letters(cells[len(cells)-1])
}

func TestRealPagesKeepTheirCodeAndTables(t *testing.T) {
	var fenced, blocks, grids, tables int
	for _, dir := range corpus(t, "docs/*") {
		source := load(t, dir, "source.html")
		got := reread(t, convert(t, source, false).Markdown)
		f, b := kept(parse(t, source), got, "pre", codeLetters)
		g, n := kept(parse(t, source), got, "table", lastCellLetters)
		t.Logf("%-22s code %d/%d, tables %d/%d", filepath.Base(dir), f, b, g, n)
		fenced, blocks, grids, tables = fenced+f, blocks+b, grids+g, tables+n
	}
	t.Logf("code %d/%d, tables %d/%d", fenced, blocks, grids, tables)
	if fenced < 440 || grids < 20 {
		t.Errorf("%d of %d code blocks are fenced, and %d of %d tables kept", fenced, blocks, grids, tables)
	}
}

// BenchmarkTargetHTML reports the median over the real pages, parsing included. Ten times a page is ten copies of it.
func BenchmarkTargetHTML(b *testing.B) {
	dirs := append(corpus(b, "readability/*"), corpus(b, "docs/*")...)
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprintf("converter/%dx", copies), func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				for _, dir := range dirs {
					source := strings.Repeat(load(b, dir, "source.html"), copies)
					start := time.Now()
					convert(b, source, false)
					times = append(times, time.Since(start))
				}
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "ms")
		})
	}
}
