// Package text decodes, edits, compares and merges the content of files, and
// changes no byte that it was not asked to. It is pure.
package text

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// BOM is the byte order mark, as UTF-8.
const BOM = "\ufeff"

// Encoding is the mark that a file starts with. With none, its bytes are taken as they are.
type Encoding string

// The encodings.
const (
	Plain   Encoding = ""
	UTF8    Encoding = BOM
	UTF16LE Encoding = "\xff\xfe"
	UTF16BE Encoding = "\xfe\xff"
)

// sniffed is how much of a file is searched for a NUL, as git does.
const sniffed = 8000

// Sniff looks at the start of a file, and reports false if it is binary.
func Sniff(start []byte) (Encoding, bool) {
	for _, e := range [...]Encoding{UTF8, UTF16LE, UTF16BE} {
		if bytes.HasPrefix(start, []byte(e)) {
			return e, true
		}
	}
	return Plain, bytes.IndexByte(start[:min(len(start), sniffed)], 0) < 0
}

// Decode returns a file's text without its mark, or false if it is binary. Encode gives the same bytes back.
func Decode(content []byte) (string, Encoding, bool) {
	e, ok := Sniff(content)
	if e != UTF16LE && e != UTF16BE {
		return string(content[len(e):]), e, ok
	}
	decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(content)
	s := string(decoded)
	return s, e, err == nil && !strings.Contains(s, "\x00") && bytes.Equal(e.Encode(s), content)
}

// Encode is the inverse of Decode.
func (e Encoding) Encode(s string) []byte {
	if e != UTF16LE && e != UTF16BE {
		return append([]byte(e), s...)
	}
	// The encoder replaces what it cannot encode, and so never fails.
	encoded, _ := unicode.UTF16(unicode.Endianness(e == UTF16LE), unicode.UseBOM).NewEncoder().Bytes([]byte(s))
	if len(encoded) == 0 {
		return []byte(e)
	}
	return encoded
}
