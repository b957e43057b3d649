package launcher

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxParsed is how much of a script is looked at. The parser's stack grows with each bracket, pipe and keyword.
const maxParsed = 16 << 10

// inBash judges the statements up to the first that does not parse, which is as far as bash runs.
func inBash(script string, depth int) (found string) {
	if len(script) > maxParsed {
		script = script[:strings.LastIndexByte(script[:maxParsed], '\n')+1]
	}
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(script)) {
		if err != nil || found != "" {
			continue // the parser yields its error even after a break, which would panic
		}
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if call, ok := node.(*syntax.CallExpr); ok && found == "" {
				words := make([]string, len(call.Args))
				for i, arg := range call.Args {
					words[i], _ = constant(arg.Parts)
				}
				found = inCommand(words, depth)
			}
			return found == ""
		})
	}
	return found
}

// constant returns the value of a word that needs no expansion.
func constant(parts []syntax.WordPart) (string, bool) {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(part.Value)
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			inner, ok := constant(part.Parts)
			if !ok {
				return "", false
			}
			b.WriteString(inner)
		default:
			return "", false
		}
	}
	return b.String(), true
}
