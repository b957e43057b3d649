package linematch

import (
	"bytes"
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
	for ; start+len(n.text) <= len(data); start++ {
		i := bytes.IndexByte(data[start+n.at:], n.anchor)
		if start += i; i < 0 || start+len(n.text) > len(data) {
			break
		}
		here := data[start : start+len(n.text)]
		if n.fold && bytes.EqualFold(here, n.text) || here[0] == n.text[0] && bytes.Equal(here, n.text) {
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
		sum += 0.003 + frequency(n.anchor)*(1+8/float64(len(n.text)*len(n.text)))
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
		// U+FFFD also matches any invalid byte, and some letters have a case of another length, as k has in the kelvin sign.
		for piece := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool {
			other := unicode.SimpleFold(r)
			return r == utf8.RuneError || fold && other != r && max(r, other, unicode.SimpleFold(other)) >= utf8.RuneSelf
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
	n := needle{text: []byte(literal), fold: fold}
	for i, b := range n.text {
		if frequency(b) <= frequency(n.text[n.at]) {
			n.at, n.anchor = i, b
		}
	}
	if upper := n; fold && 'a' <= n.anchor && n.anchor <= 'z' {
		upper.anchor -= 'a' - 'A'
		return []needle{n, upper}
	}
	return []needle{n}
}
