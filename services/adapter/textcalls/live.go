package textcalls

import (
	"bytes"
	"io"
	"unicode"
)

// live passes on a reply's prose as it comes. It steps over the mark of an
// answer, and stops for good at anything else that begins like a marker.
type live struct {
	out     io.Writer
	text    []byte
	done    int    // bytes of text that are dealt with
	gap     []byte // space that waits for the next word
	begun   bool   // the present passage has a word
	final   bool
	stopped bool
}

func (l *live) Write(p []byte) (int, error) {
	if l.stopped {
		return len(p), nil
	}
	l.text = append(l.text, p...)
	for {
		prose, rest, found := bytes.Cut(l.text[l.done:], []byte("<<<"))
		if !found {
			prose = bytes.TrimRight(prose, "<")
		}
		l.done += len(prose)
		if err := l.send(prose); err != nil || !found {
			return len(p), err
		}
		line, _, whole := bytes.Cut(rest, []byte("\n"))
		if !whole {
			l.stopped = len(line) > 64
			return len(p), nil
		}
		l.done += len("<<<\n") + len(line)
		r, err := parse(string(l.text[:l.done]))
		if l.stopped = l.final || err != nil || !r.final; l.stopped {
			return len(p), nil
		}
		if l.final, l.begun, l.gap = true, false, nil; r.text() != "" {
			l.gap = []byte("\n\n")
		}
	}
}

// send drops the space around a passage, as parse does.
func (l *live) send(prose []byte) error {
	if !l.begun {
		prose = bytes.TrimLeftFunc(prose, unicode.IsSpace)
	}
	words := bytes.TrimRightFunc(prose, unicode.IsSpace)
	if len(words) == 0 {
		l.gap = append(l.gap, prose...)
		return nil
	}
	_, err := l.out.Write(append(l.gap, words...))
	l.begun, l.gap = true, bytes.Clone(prose[len(words):])
	return err
}
