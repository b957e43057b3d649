package launcher

import (
	"slices"
	"strings"
)

// scanner reads just enough PowerShell to tell commands from strings and comments.
type scanner struct {
	rest  string
	found string
	// process is set once the script has made a .NET Process, whose Start method then counts.
	process bool
}

// statement is the words of a command so far. An expression has "" for its first word.
type statement struct {
	words  []string
	called bool // it began with the call operator, so a string may name the command
}

// open reports whether another statement may follow on the same line, as after `if (…) {…}`.
func (st statement) open() bool {
	keywords := []string{"param", "if", "else", "elseif", "for", "foreach", "while", "switch", "try", "function"}
	return slices.Contains(keywords, st.words[0]) && st.words[len(st.words)-1] == ""
}

func inPowerShell(script string, depth int) string {
	// PowerShell takes typographic quotes for plain ones.
	s := scanner{rest: strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'").Replace(script)}
	s.block(0, depth)
	return s.found
}

func (s *scanner) refuse(launcher string) {
	if s.found == "" {
		s.found = launcher
	}
}

func (s *scanner) skip(prefix string) (ok bool) {
	s.rest, ok = strings.CutPrefix(s.rest, prefix)
	return ok
}

// until consumes and returns the text before end, or all of it.
func (s *scanner) until(end string) (text string) {
	text, s.rest, _ = strings.Cut(s.rest, end)
	return text
}

// block reads statements up to the closing bracket.
func (s *scanner) block(closing byte, depth int) {
	var st statement
	end := func() {
		s.judge(st.words, depth)
		st = statement{}
	}
	defer end()
	for s.rest != "" && s.found == "" && depth <= maxDepth {
		switch c := s.rest[0]; {
		case c == closing && closing != 0:
			s.rest = s.rest[1:]
			return
		case s.skip(" "), s.skip("\t"), s.skip("`\r\n"), s.skip("`\n"), s.skip("\r"), s.skip(","):
		case s.skip("<#"):
			s.until("#>")
		case s.skip("#"):
			s.until("\n")
			end()
		case s.skip("&&"), s.skip("|"), s.skip(";"), s.skip("\n"), s.skip(")"), s.skip("}"):
			end()
		case s.skip("&"):
			if len(st.words) > 0 && !st.open() {
				s.refuse("a trailing &")
			}
			end()
			st.called = true
		case s.skip("("), s.skip("$("), s.skip("@("):
			s.block(')', depth+1)
			st.words = append(st.words, "")
		case s.skip("{"), s.skip("@{"):
			if len(st.words) == 1 { // a label of a switch
				st.words[0] = "switch"
			}
			s.block('}', depth+1)
			if st.words = append(st.words, ""); st.open() {
				st = statement{}
			}
		case c == '\'' || c == '"' || strings.HasPrefix(s.rest, "@'") || strings.HasPrefix(s.rest, `@"`):
			text := s.quoted(depth)
			if len(st.words) == 0 && !st.called {
				text = ""
			}
			st.words = append(st.words, text)
		default:
			st = s.word(st)
		}
	}
}

// word adds a bare word to a statement, or begins a new one where a command may follow.
func (s *scanner) word(st statement) statement {
	expression := len(st.words) > 0 && st.words[0] == ""
	n := 0
	for ; n < len(s.rest); n++ {
		c := s.rest[n]
		if c == '=' && (len(st.words) == 0 || n == 0 && len(st.words) == 1 || expression) {
			s.rest = s.rest[n+1:]
			return statement{} // an assignment, or a key of a hash table
		}
		if c == '`' && n+1 < len(s.rest) && s.rest[n+1] != '\n' && s.rest[n+1] != '\r' || strings.HasPrefix(s.rest[n:], ">&") {
			n++
		} else if n > 0 && strings.IndexByte(" \t\r\n`,;|&(){}'\"", c) >= 0 {
			break
		}
	}
	word := strings.ToLower(strings.ReplaceAll(s.rest[:n], "`", ""))
	s.rest = s.rest[n:]
	s.process = s.process || strings.HasSuffix(word, "diagnostics.process") || strings.HasSuffix(word, "process]::new")
	if strings.HasSuffix(word, "diagnostics.process]::start") || word == "[process]::start" ||
		s.process && strings.HasSuffix(word, ".start") && strings.HasPrefix(s.rest, "(") {
		s.refuse("Process.Start")
	}
	switch first := len(st.words) == 0; {
	case first && word == ".":
		return statement{called: true}
	case first && slices.Contains([]string{"return", "throw", "exit"}, word), expression && word == "in":
		return statement{}
	case first && (strings.HasPrefix(word, "$") || strings.HasPrefix(word, "[")):
		word = ""
	}
	st.words = append(st.words, word)
	return st
}

// quoted reads a string or a here-string, and judges the subexpressions in it.
func (s *scanner) quoted(depth int) string {
	end := `"`
	switch {
	case s.skip("@'"):
		return s.until("\n'@")
	case s.skip("'"): // a doubled quote reads as two strings, which does no harm
		return s.until("'")
	case s.skip(`@"`):
		end = "\n\"@"
	default:
		s.skip(end)
	}
	var text strings.Builder
	for s.rest != "" && s.found == "" && !s.skip(end) {
		if s.skip("$(") {
			s.block(')', depth+1)
			continue
		}
		if s.skip("`"); s.rest != "" {
			text.WriteByte(s.rest[0])
			s.rest = s.rest[1:]
		}
	}
	return text.String()
}

func (s *scanner) judge(words []string, depth int) {
	if len(words) == 0 {
		return
	}
	// Alone, the short names are likelier to be members of an enum.
	if name := program(words[0]); name == "start-process" || len(words) > 1 && (name == "start" || name == "saps") {
		s.refuse("Start-Process")
	}
	s.refuse(inCommand(words, depth))
}
