package linematch

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// common lists bytes from the most frequent in source code to the least. Others count as rarer still.
const common = " \tetarnisoc\nldu,0p/f.m()_=hgxv\"b:1y{}2-SAERTkw3I;C4*6N8PODML5[]F79BUV"

// A search for more or commoner needles than this is slower than the automaton alone.
const worthwhile = 0.12

// needle is a string that is found by its rarest byte.
type needle struct {
	text   []byte
	fold   bool // in any case
	anchor byte // occurs at text[at]
	at     int
}

// find returns the first offset from start on at which the needle occurs, or len(data).
func (n *needle) find(data []byte, start int) int {
	if n.fold {
		return n.findFolded(data, start)
	}
	for ; start+len(n.text) <= len(data); start++ {
		i := bytes.IndexByte(data[start+n.at:], n.anchor)
		if start += i; i < 0 || start+len(n.text) > len(data) {
			break
		}
		here := data[start : start+len(n.text)]
		if here[0] == n.text[0] && bytes.Equal(here, n.text) {
			return start
		}
	}
	return len(data)
}

// findFolded tries eight places at once for three of the needle's bytes, since a letter in either case is too common to stop at.
func (n *needle) findFolded(data []byte, start int) int {
	const each, lower, high = 0x0101010101010101, 0x2020202020202020, 0x8080808080808080
	last := len(n.text) - 1
	a, b, c := each*uint64(n.text[0])|lower, each*uint64(n.anchor)|lower, each*uint64(n.text[last])|lower
	for ; start+last+8 <= len(data); start += 8 {
		rest := data[start:]
		differ := (binary.LittleEndian.Uint64(rest) | lower ^ a) | (binary.LittleEndian.Uint64(rest[n.at:]) | lower ^ b) | (binary.LittleEndian.Uint64(rest[last:]) | lower ^ c)
		for zeros := (differ - each) &^ differ & high; zeros != 0; zeros &= zeros - 1 {
			if at := bits.TrailingZeros64(zeros) / 8; bytes.EqualFold(rest[at:at+last+1], n.text) {
				return start + at
			}
		}
	}
	for ; start+last < len(data); start++ {
		if bytes.EqualFold(data[start:start+last+1], n.text) {
			return start
		}
	}
	return len(data)
}

// frequency is roughly the share of all bytes that are b.
func frequency(b byte) float64 {
	rank := strings.IndexByte(common, b)
	if rank < 0 {
		rank = 2 * len(common)
	}
	return 0.2 / float64(rank+1)
}

// cost is the work that the needles leave for each byte: stops at an anchor, and lines to try.
func cost(needles []needle) float64 {
	if len(needles) == 0 {
		return worthwhile
	}
	var sum float64
	for _, n := range needles {
		stops := frequency(n.anchor)
		if n.fold {
			stops = 0.015
		}
		sum += 0.003 + stops + frequency(n.anchor)*8/float64(len(n.text)*len(n.text))
	}
	return sum
}

// required returns needles of which every match of re holds at least one, or none.
func required(re *syntax.Regexp) []needle {
	var best []needle
	consider := func(needles []needle) {
		if cost(needles) < cost(best) {
			best = needles
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		fold := re.Flags&syntax.FoldCase != 0
		// U+FFFD also matches any invalid byte, and beyond ASCII a letter's other case may have another length.
		for piece := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool {
			return r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
		}) {
			consider(needlesFor(piece, fold))
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, sub := range re.Sub {
			consider(required(sub))
		}
	case syntax.OpAlternate:
		var all []needle
		for _, sub := range re.Sub {
			needles := required(sub)
			if len(needles) == 0 {
				return nil
			}
			all = append(all, needles...)
		}
		consider(all)
	}
	return best
}

func needlesFor(literal string, fold bool) []needle {
	if fold {
		literal = strings.ToLower(literal)
	}
	n := needle{text: []byte(literal), fold: fold && literal != strings.ToUpper(literal)}
	for i, b := range n.text {
		if frequency(b) <= frequency(n.text[n.at]) {
			n.at, n.anchor = i, b
		}
	}
	needles := []needle{n}
	for _, pair := range [...][2]string{{"k", "\u212a"}, {"s", "\u017f"}} { // the kelvin sign and the long s
		if fold && strings.Contains(literal, pair[0]) {
			needles = append(needles, needlesFor(pair[1], false)...)
		}
	}
	return needles
}
