// Package matches picks out of events and output what a rule shows of its matches.
package matches

import (
	"regexp"
	"strings"
)

const (
	// Kept is how many matches are shown at once. Further ones are only counted.
	Kept = 10
	// following is how many lines come with a match, since an error's place and cause tend to follow it.
	following = 5
	size      = 2000
	head      = size / 4
)

// Lines counts the lines of text that match, and adds them to texts while there is room.
func Lines(pattern *regexp.Regexp, text string, texts []string) (int, []string) {
	count, room := 0, 0
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case pattern.MatchString(line):
			if count, room = count+1, 0; len(texts) < Kept {
				texts, room = append(texts, Around(line, pattern.FindStringIndex(line)[0])), following
			}
		case room > 0 && len(texts[len(texts)-1])+len(line) < size:
			texts[len(texts)-1] += "\n" + line
			room--
		default:
			room = 0
		}
	}
	return count, texts
}

// Around shortens a long text to its start and what surrounds the byte at.
func Around(text string, at int) string {
	if len(text) <= size {
		return strings.Clone(text)
	}
	from := min(max(head, at-head), len(text)-(size-head))
	short := text[:head]
	if from > head {
		short += "…"
	}
	if short += text[from : from+size-head]; from+size-head < len(text) {
		short += "…"
	}
	return strings.ToValidUTF8(short, "")
}
