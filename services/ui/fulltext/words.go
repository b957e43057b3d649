package fulltext

import (
	"iter"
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

// words gives text as the index sees it: words in lower case, each valid only until the next.
// A Chinese character is a word of its own, so a Chinese word of any length is found as a phrase.
func words(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		word := make([]byte, 0, maxWord+utf8.UTFMax)
		for _, r := range text {
			alone := unspaced(r)
			if !alone && spells(r) {
				if len(word) < maxWord {
					word = utf8.AppendRune(word, unicode.ToLower(r))
				}
				continue
			}
			if len(word) > 0 && !yield(word) || alone && !yield(utf8.AppendRune(word[:0], r)) {
				return
			}
			word = word[:0]
		}
		if len(word) > 0 {
			yield(word)
		}
	}
}
