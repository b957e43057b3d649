package search

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxNodes = 500_000

// affordable returns as much of a page as cannot parse into more than about maxNodes. A parser may
// copy unclosed formatting for each later token, so that a small page would take gigabytes. It
// copies one link, and three alike of the other elements.
func affordable(page []byte) []byte {
	tokens, alike := html.NewTokenizer(bytes.NewReader(page)), map[string]int{}
	var end, nodes, link, others int
	for tokens.Next() != html.ErrorToken {
		size := len(tokens.Raw())
		if t := tokens.Token(); t.Type != html.EndTagToken {
			switch weight := 1 + len(t.Attr)/3; t.DataAtom {
			case atom.A:
				link = max(link, weight)
			case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.Nobr, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
				if alike[t.String()]++; alike[t.String()] <= 3 {
					others += weight
				}
			}
		}
		if nodes += 1 + link + others; nodes > maxNodes {
			return page[:end]
		}
		end += size
	}
	return page
}
