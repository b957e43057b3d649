package provider

import (
	"bytes"
	"io"
	"strings"
)

// DeepSeek's internal call syntax, such as <｜DSML｜invoke>, comes with any of these around its name.
const markupName, markupBars = "DSML", "｜|‖ "

// LeaksMarkup finds that syntax outside code: an answer may quote it.
func LeaksMarkup(text string) bool {
	fenced := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			fenced = !fenced
		}
		ticks := 0
		for before, rest, found := strings.Cut(line, markupName); found && !fenced; before, rest, found = strings.Cut(rest, markupName) {
			ticks += strings.Count(before, "`")
			opener := strings.TrimRight(before, markupBars)
			if opener != before && strings.HasSuffix(strings.TrimSuffix(opener, "/"), "<") && ticks%2 == 0 {
				return true
			}
		}
	}
	return false
}

// Screen passes a reply's text on as it comes, up to anything that may be leaked markup.
type Screen struct {
	Out  io.Writer
	text []byte
	sent int
}

func (s *Screen) Write(p []byte) (int, error) {
	s.text = append(s.text, p...)
	safe := s.text[s.sent:]
	for i, c := range safe {
		if c != '<' {
			continue
		}
		next := safe[i+1 : min(i+32, len(safe))]
		name := bytes.TrimLeft(bytes.TrimPrefix(next, []byte("/")), markupBars)
		if strings.HasPrefix(markupName, string(name[:min(len(name), len(markupName))])) {
			safe = safe[:i]
			break
		}
	}
	if s.sent += len(safe); len(safe) == 0 {
		return len(p), nil
	}
	_, err := s.Out.Write(safe)
	return len(p), err
}

// Finish sends what is still missing of the reply's final text.
func (s *Screen) Finish(text string) {
	sent := string(s.text[:s.sent])
	n := min(len(sent), len(text))
	for !strings.HasSuffix(sent, text[:n]) { // what went first may have turned out to be reasoning
		n--
	}
	if n < len(text) {
		_, _ = io.WriteString(s.Out, text[n:])
	}
}
