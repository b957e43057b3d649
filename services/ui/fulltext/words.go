package fulltext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/api"
)

const (
	// maxWord is how many bytes of a word are indexed. It keeps hashes and base64 from filling the index.
	maxWord = 32
	// minPrefix is the length from which a query's word also finds those that start with it.
	minPrefix = 3
	// A snippet has this many characters before and after the match.
	lead, trail = 30, 90
)

// unspaced reports whether r is of a script that does not part its words, or that joins particles to them.
func unspaced(r rune) bool {
	return r >= 0xe00 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) || r == 'ー')
}

// words gives text as the index sees it: words in lower case, each followed by a space. A Chinese
// character is a word of its own, so a Chinese word of any length is found as a phrase.
func words(text string) string {
	out, start := make([]byte, 0, len(text)+1), 0
	end := func() {
		if len(out) > start {
			out = append(out, ' ')
			start = len(out)
		}
	}
	for _, r := range text {
		switch {
		case unspaced(r):
			end()
			out = utf8.AppendRune(out, r)
			end()
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			end()
		case len(out)-start < maxWord:
			out = utf8.AppendRune(out, unicode.ToLower(r))
		}
	}
	end()
	return string(out)
}

// query is the terms that a text must all hold, in lower case and with single spaces.
type query []string

// parse parts terms at spaces, except between quotes.
func parse(text string) (query, error) {
	var q query
	for i, piece := range strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(strings.ToLower(text)), `"`) {
		if terms := strings.Fields(piece); i%2 == 0 {
			q = append(q, terms...)
		} else if len(terms) > 0 {
			q = append(q, strings.Join(terms, " "))
		}
	}
	if q.expression() == "" {
		return nil, api.Errorf(api.Invalid, "the query needs a letter, a digit or a Chinese character")
	}
	return q, nil
}

// expression is the query for FTS4. It has only phrases of words, so nothing in it is an operator.
func (q query) expression() (expression string) {
	for _, term := range q {
		phrase := strings.TrimSpace(words(term))
		last := phrase[strings.LastIndexByte(phrase, ' ')+1:]
		if utf8.RuneCountInString(last) >= minPrefix {
			phrase += "*"
		}
		if phrase != "" {
			expression += `"` + phrase + `" `
		}
	}
	return expression
}

// snippet shows the first term in text, if the text holds them all. The index
// only narrows the search, since it knows nothing of punctuation.
func (q query) snippet(text string) (before, match, after string, found bool) {
	text = strings.Join(strings.Fields(text), " ")
	lower := strings.ToLower(text) // character for character, though not byte for byte
	for _, term := range q {
		if !strings.Contains(lower, term) {
			return "", "", "", false
		}
	}
	from := utf8.RuneCountInString(lower[:place(lower, q[0])])
	runes, to := []rune(text), from+utf8.RuneCountInString(q[0])
	before, match, after = string(runes[max(0, from-lead):from]), string(runes[from:to]), string(runes[to:min(len(runes), to+trail)])
	if from > lead {
		before = "…" + before
	}
	if to+trail < len(runes) {
		after += "…"
	}
	return before, match, after, true
}

// place is where term first starts a word of text, or failing that where it first is.
func place(text, term string) int {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], term)
		if next < 0 {
			return strings.Index(text, term)
		}
		at += next
		if r, _ := utf8.DecodeLastRuneInString(text[:at]); unspaced(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return at
		}
	}
}
