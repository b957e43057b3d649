// Package linematch finds the lines that match a regular expression, in Go's
// syntax. Package regexp is ten to fifty times slower at this, because it also
// works out where in the line the match is.
package linematch

import (
	"bytes"
	"context"
	"iter"
	"regexp/syntax"
)

// Pattern is a compiled expression. It can be shared.
type Pattern struct {
	prog    *syntax.Prog
	needles []needle // every matching line holds one of them; none if that is not known
}

// Compile parses an expression.
func Compile(expr string) (*Pattern, error) {
	re, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	re = re.Simplify()
	prog, err := syntax.Compile(re)
	return &Pattern{prog: prog, needles: required(re)}, err
}

// Matcher searches for a Pattern, and gets faster as it goes. It is for one goroutine.
type Matcher struct {
	automaton
	needles []needle
	next    []int // where each needle occurs next
}

// Matcher returns a new Matcher.
func (p *Pattern) Matcher() *Matcher {
	m := &Matcher{automaton: automaton{prog: p.prog}, needles: p.needles, next: make([]int, len(p.needles))}
	m.reset()
	return m
}

// Line is a line that matches.
type Line struct {
	Offset int
	Text   []byte // without its LF or CRLF
	End    int    // the offset in Text at which the first match ends
}

// Lines yields the matching lines of data. Once ctx has ended, it may leave some out.
func (m *Matcher) Lines(ctx context.Context, data []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for i := range m.next {
			m.next[i] = -1
		}
		for start := 0; start < len(data); {
			if len(m.needles) > 0 {
				hit := m.candidate(data, start)
				if hit == len(data) {
					return
				}
				start += bytes.LastIndexByte(data[start:hit], '\n') + 1
			}
			line := data[start:]
			if end := bytes.IndexByte(line, '\n'); end >= 0 {
				line = line[:end]
			}
			next := start + len(line) + 1
			if n := len(line); n > 0 && line[n-1] == '\r' {
				line = line[:n-1]
			}
			if end := m.match(ctx, line); end >= 0 && !yield(Line{start, line, end}) {
				return
			}
			start = next
		}
	}
}

// candidate returns the first offset from start on at which a needle occurs, or len(data).
func (m *Matcher) candidate(data []byte, start int) int {
	first := len(data)
	for i := range m.needles {
		if m.next[i] < start {
			m.next[i] = m.needles[i].find(data, start)
		}
		first = min(first, m.next[i])
	}
	return first
}
