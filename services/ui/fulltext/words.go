package fulltext

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxWord is how many bytes of a word are indexed. It keeps hashes and base64 from filling the index.
const maxWord = 32

// unspaced reports whether r is of a script that does not part its words, or that joins particles to them.
func unspaced(r rune) bool {
	return r >= 0xe00 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) || r == 'ー')
}

func spells(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// words gives text as the index sees it: words in lower case. A Chinese character
// is a word of its own, so a Chinese word of any length is found as a phrase.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := strings.ToLower(text); rest != ""; {
			word, size := firstWord(rest)
			if rest = rest[size:]; word != "" && !yield(word) {
				return
			}
		}
	}
}

// firstWord returns the word with which text starts, if any, and how much to pass over for the next.
func firstWord(text string) (word string, size int) {
	for at, r := range text {
		switch {
		case 'a' <= r && r <= 'z' || '0' <= r && r <= '9':
		case unspaced(r) && at == 0:
			return text[:utf8.RuneLen(r)], utf8.RuneLen(r)
		case unspaced(r):
			return shortened(text[:at]), at
		case !spells(r):
			_, size := utf8.DecodeRuneInString(text[at:])
			return shortened(text[:at]), at + size
		}
	}
	return shortened(text), len(text)
}

func shortened(word string) string {
	for end := maxWord; end < len(word); end++ {
		if utf8.RuneStart(word[end]) {
			return word[:end]
		}
	}
	return word
}
