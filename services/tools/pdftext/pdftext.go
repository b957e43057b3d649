// Package pdftext extracts a PDF's text, in the order in which it is drawn.
package pdftext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"
)

// A few kilobytes can describe more than any of these.
const (
	maxPages    = 50_000
	maxNesting  = 32        // of the list of pages, and of forms
	maxUnpacked = 256 << 20 // bytes of drawing in a document
	maxStream   = 64 << 20
)

// excess is a panic that ends the whole document, where damage ends only a page.
type excess string

// document is what the pages share.
type document struct {
	fonts           map[string]*font
	pages, unpacked int64
}

// Extract returns a document's title, and its text with a line "[Page N]" before each page.
// The text is empty if no page has any. A hostile file can still take any time and memory.
func Extract(data []byte) (title, text string, err error) {
	defer func() { // the library reports a damaged file by panicking
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	doc, err := pdf.NewReader(bytes.NewReader(data), int64(len(data)))
	if errors.Is(err, pdf.ErrInvalidPassword) {
		return "", "", errors.New("it needs a password")
	}
	if err != nil {
		return "", "", err
	}
	var pages []string
	d, found := &document{fonts: map[string]*font{}}, false
	d.eachPage(doc.Trailer().Key("Root").Key("Pages"), maxNesting, func(page pdf.Page) {
		text, damaged := d.pageText(page)
		found = found || text != ""
		if damaged != nil {
			text, err = text+"\n[The rest of this page could not be read.]", damaged
		}
		pages = append(pages, fmt.Sprintf("[Page %d]\n%s", len(pages)+1, text))
	})
	if !found {
		return "", "", err
	}
	return doc.Trailer().Key("Info").Key("Title").Text(), strings.Join(pages, "\n\n"), nil
}

// eachPage walks the page tree once; the library's Page(n) starts from the root each time.
func (d *document) eachPage(node pdf.Value, depth int, visit func(pdf.Page)) {
	if d.pages++; d.pages > maxPages {
		panic(excess(fmt.Sprintf("its list of pages has more than %d entries", maxPages)))
	}
	if node.Key("Type").Name() == "Page" {
		visit(pdf.Page{V: node})
		return
	}
	if depth == 0 {
		panic("its list of pages contains itself")
	}
	kids := node.Key("Kids")
	for i := range kids.Len() {
		d.eachPage(kids.Index(i), depth-1, visit)
	}
}

// interpret measures a stream before it is parsed, which takes a hundred times as long.
func (d *document) interpret(content pdf.Value, do func(stack *pdf.Stack, op string)) {
	streams := []pdf.Value{content}
	for i := range content.Len() {
		streams = append(streams, content.Index(i))
	}
	for _, stream := range streams {
		size, _ := io.CopyN(io.Discard, stream.Reader(), maxStream+1) // the parser meets any error again
		if d.unpacked += size; size > maxStream || d.unpacked > maxUnpacked {
			panic(excess(fmt.Sprintf("it unpacks to more than %d MB in one part or %d MB in all, and may be a compression bomb", maxStream>>20, maxUnpacked>>20)))
		}
	}
	pdf.Interpret(content, do)
}

func (d *document) pageText(page pdf.Page) (text string, err error) {
	p := pen{state: state{page: identity(), stretch: 1}, document: d}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case excess:
			panic(cause)
		default:
			err = fmt.Errorf("%v", cause)
		}
		text = clean(p.out.String())
	}()
	if content := page.V.Key("Contents"); !content.IsNull() {
		p.draw(content, resources(page.V), maxNesting)
	}
	return "", nil
}

// resources is the library's Page.Resources, which never ends if a page is its own ancestor.
func resources(node pdf.Value) pdf.Value {
	for depth := 0; depth < maxNesting && node.Key("Resources").IsNull(); depth++ {
		node = node.Key("Parent")
	}
	return node.Key("Resources")
}

// clean drops unmapped glyphs, and spells out ligatures and the Kangxi radicals that some fonts give for Chinese characters.
func clean(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r >= 'ﬀ' && r <= 'ﬆ', r >= 0x2f00 && r <= 0x2fd5:
			out.WriteString(norm.NFKC.String(string(r)))
		case r == '\n', r == '\t', !unicode.IsControl(r) && r != unicode.ReplacementChar:
			out.WriteRune(r)
		}
	}
	return strings.TrimSpace(out.String())
}
