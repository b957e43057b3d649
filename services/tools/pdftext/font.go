package pdftext

import (
	"strings"

	"github.com/ledongthuc/pdf"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
)

// font turns a string's codes into text and widths. The library's own decoding
// ignores ToUnicode in most fonts, and knows no widths for Chinese ones.
type font struct {
	codeSize int
	unicode  map[int]string
	widths   map[int]float64 // in thousandths of the font's size
	width    float64         // of a code that has none
	simple   pdf.TextEncoding
	charset  encoding.Encoding // of a font that uses one of Adobe's predefined maps
}

func (d *document) loadFont(v pdf.Value) *font {
	f := &font{codeSize: 1, unicode: map[int]string{}, widths: map[int]float64{}, width: 500}
	if v.Key("Subtype").Name() == "Type0" {
		f.codeSize, f.width, f.charset = 2, 1000, predefined(v.Key("Encoding").Name())
		glyphs := v.Key("DescendantFonts").Index(0)
		if usual := glyphs.Key("DW"); !usual.IsNull() {
			f.width = usual.Float64()
		}
		f.loadWidthRanges(glyphs.Key("W"))
	} else {
		f.simple = (&pdf.Font{V: v}).Encoder()
		f.loadBase(v.Key("Encoding").Key("BaseEncoding").Name())
		scale := 1.0
		if matrix := v.Key("FontMatrix"); matrix.Len() > 0 { // a Type 3 font has units of its own
			scale = 1000 * matrix.Index(0).Float64()
		}
		f.setWidths(int(v.Key("FirstChar").Int64()), v.Key("Widths"), scale)
	}
	if v.Key("ToUnicode").Kind() == pdf.Stream {
		d.interpret(v.Key("ToUnicode"), f.unicodeLoader(v))
	}
	return f
}

// loadBase maps the codes that a font's Differences leave alone, which the library takes for Latin-1.
func (f *font) loadBase(name string) {
	base := map[string]*charmap.Charmap{"WinAnsiEncoding": charmap.Windows1252, "MacRomanEncoding": charmap.Macintosh}[name]
	for c := 0x80; c <= 0xff && base != nil; c++ {
		if f.simple.Decode(string([]byte{byte(c)})) == string(rune(c)) {
			f.unicode[c] = string(base.DecodeByte(byte(c)))
		}
	}
}

func predefined(name string) encoding.Encoding {
	switch {
	case strings.Contains(name, "UCS2"), strings.Contains(name, "UTF16"):
		return utf16()
	case strings.HasPrefix(name, "GB"):
		return simplifiedchinese.GB18030
	case strings.Contains(name, "B5"):
		return traditionalchinese.Big5
	case strings.Contains(name, "RKSJ"):
		return japanese.ShiftJIS
	}
	return nil
}

func utf16() encoding.Encoding { return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM) }

func decode(e encoding.Encoding, raw string) string {
	text, _ := e.NewDecoder().String(raw) // bad bytes become U+FFFD
	return text
}

func (f *font) setWidths(first int, widths pdf.Value, scale float64) {
	for i := range widths.Len() {
		f.widths[first+i] = scale * widths.Index(i).Float64()
	}
}

// loadWidthRanges reads entries of the forms `first [w w …]` and `first last w`.
func (f *font) loadWidthRanges(w pdf.Value) {
	for i := 0; i+1 < w.Len(); i += 2 {
		first, next := int(w.Index(i).Int64()), w.Index(i+1)
		if next.Kind() == pdf.Array {
			f.setWidths(first, next, 1)
			continue
		}
		i++
		for c := max(first, 0); c <= min(int(next.Int64()), 0xffff); c++ {
			f.widths[c] = w.Index(i + 1).Float64()
		}
	}
}

// unicodeLoader performs the operators of a font's ToUnicode map.
func (f *font) unicodeLoader(v pdf.Value) func(*pdf.Stack, string) {
	return func(stack *pdf.Stack, op string) {
		switch op {
		case "findresource": // the interpreter's "begin" then needs a dictionary, and any will do
			stack.Push(v)
		case "endbfchar":
			for args := operands(stack); len(args) >= 2; args = args[2:] {
				f.unicode[code(args[0].RawString())] = decode(utf16(), args[1].RawString())
			}
		case "endbfrange":
			for args := operands(stack); len(args) >= 3; args = args[3:] {
				f.loadUnicodeRange(code(args[0].RawString()), code(args[1].RawString()), args[2])
			}
		case "beginbfchar", "beginbfrange":
			operands(stack)
		}
	}
}

func (f *font) loadUnicodeRange(first, last int, to pdf.Value) {
	text := []rune(decode(utf16(), to.RawString()))
	for c := first; c <= min(last, 0xffff); c++ {
		if len(text) == 0 {
			f.unicode[c] = decode(utf16(), to.Index(c-first).RawString())
			continue
		}
		f.unicode[c] = string(text)
		text[len(text)-1]++
	}
}

func code(raw string) (c int) {
	for i := range min(len(raw), 3) {
		c = c<<8 | int(raw[i])
	}
	return c
}

// show gives the text of a string, its width in units of the font's size, and its number of glyphs.
func (f *font) show(raw string) (text string, width float64, glyphs int) {
	if f.charset != nil {
		text = decode(f.charset, raw)
		for _, r := range text {
			glyphs++
			if width += 0.5; r > 0xff {
				width += 0.5
			}
		}
		return text, width, glyphs
	}
	var out strings.Builder
	for ; len(raw) >= f.codeSize; raw = raw[f.codeSize:] {
		c := code(raw[:f.codeSize])
		letter, known := f.unicode[c]
		if !known && f.simple != nil {
			letter = f.simple.Decode(raw[:1])
			f.unicode[c] = letter
		}
		w, known := f.widths[c]
		if !known {
			w = f.width
		}
		out.WriteString(letter)
		width, glyphs = width+w/1000, glyphs+1
	}
	return out.String(), width, glyphs
}
