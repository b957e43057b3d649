package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// maxScript is the most that a person could be expected to read as rules.
const maxScript = 2000

// parse splits a script into its commands, each as its words were written. It
// returns none unless the words alone say what runs: no variables, substitutions,
// loops or redirections to files, and nothing that shells read differently.
func parse(shell, script string) [][]string {
	unseen := func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }
	if len(script) > maxScript || !utf8.ValidString(script) || strings.ContainsFunc(script, unseen) {
		return nil
	}
	switch shell {
	case "bash":
		return parseBash(script)
	case "powershell":
		return parsePowerShell(script)
	}
	return nil
}

func parseBash(script string) (commands [][]string) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(script), "")
	if err != nil || strings.Contains(script, "\\\n") {
		return nil
	}
	source := func(node syntax.Node) string { return script[node.Pos().Offset():node.End().Offset()] }
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Assign:
		case *syntax.Stmt:
			plain = plain && !node.Background && !node.Negated && node.Cmd != nil
		case *syntax.Lit:
			plain = plain && !strings.Contains(node.Value, "$")
		case *syntax.SglQuoted:
			plain = plain && !node.Dollar
		case *syntax.DblQuoted:
			plain = plain && !node.Dollar
		case *syntax.Redirect:
			plain = plain && slices.Contains([]string{"2>&1", ">&2", "1>&2", ">/dev/null", "2>/dev/null", "</dev/null"},
				strings.ReplaceAll(source(node), " /", "/"))
		case *syntax.CallExpr:
			var words []string
			for _, assignment := range node.Assigns {
				words = append(words, source(assignment))
			}
			for _, word := range node.Args {
				words = append(words, source(word))
			}
			// An assignment alone, such as to PATH, changes what the later commands are.
			plain = plain && len(node.Args) > 0
			commands = append(commands, words)
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	return commands
}

// powerShellToken matches a word and what ends it. PowerShell takes curly quotes for straight ones.
var powerShellToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ \t]*(2>&1|[\pL\pN_./\\:=*~+-]+|'[^'‘’‚‛]*'|"[^"“”„$` + "`" + `]*")(?:[ \t]*(;|\n|&&|\|\||\||$)|[ \t])`)
})

// parsePowerShell knows only bare words and plain strings, since Go has no parser of the language.
func parsePowerShell(script string) (commands [][]string) {
	var words []string
	for rest := strings.TrimSpace(script); rest != ""; {
		token := powerShellToken().FindStringSubmatch(rest)
		if token == nil {
			return nil
		}
		if token[1] != "2>&1" {
			words = append(words, token[1])
		}
		if rest = rest[len(token[0]):]; token[2] != "" || rest == "" {
			if len(words) == 0 {
				return nil
			}
			commands, words, rest = append(commands, words), nil, strings.TrimSpace(rest)
		}
	}
	return commands
}
