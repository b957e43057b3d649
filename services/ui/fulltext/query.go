package fulltext

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/api"
)

const (
	// minPrefix is the length from which a query's word also finds those that start with it.
	minPrefix = 3
	// A snippet has this many characters before and after the match.
	lead, trail = 30, 90
)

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
	if len(q.phrases()) == 0 {
		return nil, api.Errorf(api.Invalid, "the query needs a letter, a digit or a Chinese character")
	}
	return q, nil
}

// phrase is the words of a term, which a text must have one after another.
type phrase []sought

type sought struct {
	text   string
	prefix bool
	toEnd  int // how many words of its phrase follow it
}

func (w sought) bucket() int { return bucketOf([]byte(w.text)) }

func (q query) phrases() (phrases []phrase) {
	for _, term := range q {
		var p phrase
		all := slices.Collect(words(term))
		for i, word := range all {
			toEnd := len(all) - 1 - i
			p = append(p, sought{text: word, toEnd: toEnd, prefix: toEnd == 0 && utf8.RuneCountInString(word) >= minPrefix})
		}
		if len(p) > 0 {
			phrases = append(phrases, p)
		}
	}
	return phrases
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
		if r, _ := utf8.DecodeLastRuneInString(text[:at]); unspaced(r) || !spells(r) {
			return at
		}
	}
}
