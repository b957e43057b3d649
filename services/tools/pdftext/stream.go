package pdftext

import (
	"bytes"
	"fmt"
	"io"

	"github.com/ledongthuc/pdf"
)

// inlineImage matches an image whose bytes stand among the operators.
const inlineImage = `(?s)BI\s*/[^()]*?ID\s.*?EI(\s|$)`

// interpret performs a stream, or a list of them. The library would run
// the parts of a list together, and take an image's bytes for operators.
func (d *document) interpret(content pdf.Value, do func(stack *pdf.Stack, op string)) {
	code, damage := d.unpack(content)
	pdf.Interpret(asStream(d.inlineImage.ReplaceAllLiteral(code, []byte(" "))), do)
	if damage != nil {
		panic(damage)
	}
}

// unpack returns all that comes before any damage.
func (d *document) unpack(content pdf.Value) ([]byte, error) {
	parts := []pdf.Value{content}
	if content.Kind() == pdf.Array {
		parts = make([]pdf.Value, content.Len())
		for i := range parts {
			parts[i] = content.Index(i)
		}
	}
	var code bytes.Buffer
	for _, part := range parts {
		size, err := code.ReadFrom(io.LimitReader(part.Reader(), maxStream+1-int64(code.Len())))
		if d.unpacked += size; code.Len() > maxStream || d.unpacked > maxUnpacked {
			panic(excess(fmt.Sprintf("it unpacks to more than %d MB in one page or %d MB in all, and may be a compression bomb", maxStream>>20, maxUnpacked>>20)))
		}
		if code.WriteByte('\n'); err != nil {
			return code.Bytes(), err
		}
	}
	return code.Bytes(), nil
}

// asStream makes a file of one object, because the library interprets only what it has read from a file.
func asStream(code []byte) pdf.Value {
	file := fmt.Appendf(nil, "%%PDF-1.7\n1 0 obj<</Length %d>>stream\n%s\nendstream endobj\n", len(code), code)
	file = fmt.Appendf(file, "xref\n1 1\n0000000009 00000 n \ntrailer<</Size 2/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF", len(file))
	doc, err := pdf.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		panic(err)
	}
	return doc.Trailer().Key("Root")
}
