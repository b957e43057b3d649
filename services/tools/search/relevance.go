package search

import (
	"strings"
	"unicode"
)

// leastCoverage parts captured pages that answer their query (all 1.0) from those that do not (0.1 at most).
const leastCoverage = 0.3

// coverage is the share of a query's terms that appear anywhere in the results.
func coverage(query string, results []Result) float64 {
	var all strings.Builder
	for _, r := range results {
		all.WriteString(strings.ToLower(r.Title + " " + r.Snippet + " " + r.URL + " "))
	}
	wanted, found := terms(query), 0
	if len(wanted) == 0 {
		return 1
	}
	for _, term := range wanted {
		if strings.Contains(all.String(), term) {
			found++
		}
	}
	return float64(found) / float64(len(wanted))
}

// terms splits a query into words and, in scripts without spaces, pairs of
// characters. Operators and excluded words are not expected in results.
func terms(query string) (found []string) {
	for field := range strings.FieldsSeq(strings.ToLower(query)) {
		operator, _, _ := strings.Cut(field, ":")
		if field[0] == '-' || field == "or" || field == "and" || operator == "site" || operator == "filetype" {
			continue
		}
		for _, run := range strings.FieldsFunc(field, func(r rune) bool { return !unspaced(r) }) {
			chars := []rune(run)
			for i := range max(1, len(chars)-1) {
				found = append(found, string(chars[i:min(i+2, len(chars))]))
			}
		}
		found = append(found, strings.FieldsFunc(field, func(r rune) bool {
			return unspaced(r) || !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
		})...)
	}
	return found
}

func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
