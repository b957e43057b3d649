// Package pdftext extracts a PDF's text, in the order in which it is drawn.
package pdftext

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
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
	maxStream   = 32 << 20  // in a page, a form or a font
)

// excess is a panic that ends the whole document, where damage ends only a page.
type excess string

// document is what the pages share.
type document struct {
	fonts           map[string]*font
	inlineImage     *regexp.Regexp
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
	doc, err := open(data)
	if errors.Is(err, pdf.ErrInvalidPassword) {
		return "", "", errors.New("it needs a password")
	}
	if err != nil {
		return "", "", err
	}
	var pages []string
	d, found := &document{fonts: map[string]*font{}, inlineImage: regexp.MustCompile(inlineImage)}, false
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

// open hides from the library what other readers do not mind: version 2.0, and bytes after the end.
func open(data []byte) (*pdf.Reader, error) {
	const header, end = "%PDF-1.7\n", "%%EOF"
	if last := bytes.LastIndex(data, []byte(end)); last > len(header) && bytes.HasPrefix(data, []byte("%PDF-")) {
		data = append([]byte(header), data[len(header):last+len(end)]...)
	}
	return pdf.NewReader(bytes.NewReader(data), int64(len(data)))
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
		panic(fmt.Sprintf("its list of pages contains itself, or is nested over %d deep", maxNesting))
	}
	kids := node.Key("Kids")
	for i := range kids.Len() {
		d.eachPage(kids.Index(i), depth-1, visit)
	}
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
