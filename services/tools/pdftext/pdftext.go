// Package pdftext extracts a PDF's text, in the order in which it is drawn.
package pdftext

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/unicode/norm"
)

// Extract returns a document's title, and its text with a line "[Page N]" before each page.
// The text is empty if no page has any. A hostile file can take any time and memory.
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
	fonts, found := map[string]*font{}, false
	eachPage(doc.Trailer().Key("Root").Key("Pages"), 32, func(page pdf.Page) {
		text, damaged := pageText(page, fonts)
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
func eachPage(node pdf.Value, depth int, visit func(pdf.Page)) {
	if node.Key("Type").Name() == "Page" {
		visit(pdf.Page{V: node})
		return
	}
	if depth == 0 {
		panic("its list of pages contains itself")
	}
	kids := node.Key("Kids")
	for i := range kids.Len() {
		eachPage(kids.Index(i), depth-1, visit)
	}
}

func pageText(page pdf.Page, fonts map[string]*font) (text string, err error) {
	p := pen{state: state{page: identity(), stretch: 1}, fonts: fonts}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		text = clean(p.out.String())
	}()
	if content := page.V.Key("Contents"); !content.IsNull() {
		p.draw(content, page.Resources(), 4)
	}
	return "", nil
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
