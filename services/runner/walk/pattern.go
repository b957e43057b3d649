package walk

import (
	"path"
	"strings"
)

// anyFolders is the part of a pattern that matches any number of a path's parts.
const anyFolders = "**"

// pattern is a line of an ignore file, cut at its slashes. Each part is anyFolders, or in the syntax of [path.Match].
type pattern []string

// compile returns nil for what can match nothing, such as an unclosed bracket.
func compile(glob string) pattern {
	var p pattern
	var part strings.Builder
	end := func() {
		if text := part.String(); len(text) > 1 && strings.Trim(text, "*") == "" {
			p = append(p, anyFolders)
		} else {
			p = append(p, text)
		}
		part.Reset()
	}
	for rest := glob; rest != ""; {
		n := 1
		switch {
		case rest == `\`:
			return nil
		case rest[0] == '[':
			var class string
			if class, rest = compileClass(rest[1:]); class == "" {
				return nil
			}
			part.WriteString(class)
			continue
		case rest[0] == '\\':
			n = 2
		}
		if rest[n-1] == '/' {
			end()
		} else {
			part.WriteString(rest[:n])
		}
		rest = rest[n:]
	}
	if end(); p[len(p)-1] == anyFolders { // "a/**" is all in a, but not a itself
		p = append(p, "*")
	}
	return p
}

// compileClass reads what follows a "[". Unlike path.Match, git takes "]" and "-" as they are where they can mean nothing else.
func compileClass(text string) (class, rest string) {
	class = "["
	if strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^") {
		class, text = "[^", text[1:]
	}
	next := func() string {
		for _, r := range strings.TrimPrefix(text, `\`) {
			text = strings.TrimPrefix(strings.TrimPrefix(text, `\`), string(r))
			return `\` + string(r)
		}
		text = ""
		return ""
	}
	text = strings.ToValidUTF8(text, "\ufffd")
	for first := true; text != ""; first = false {
		if text[0] == ']' && !first {
			return class + "]", text[1:]
		}
		if inner, after, closed := strings.Cut(text, "]"); closed && len(inner) > 2 && strings.HasPrefix(inner, "[:") && strings.HasSuffix(inner, ":") {
			members := namedClass(inner[2 : len(inner)-1])
			if class, text = class+members, after; members == "" {
				break
			}
			continue
		}
		low := next()
		if class += low; len(text) > 1 && text[0] == '-' && text[1] != ']' {
			text = text[1:]
			class += low + "-" + next()
		}
	}
	return "", ""
}

func namedClass(name string) string {
	return map[string]string{
		"alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": " \t", "cntrl": "\x00-\x1f\x7f", "digit": "0-9", "graph": "!-~",
		"lower": "a-z", "print": " -~", "punct": "!-/:-@[-`{-~", "space": " \t\n\r", "upper": "A-Z", "xdigit": "0-9A-Fa-f",
	}[name]
}

// matches takes a path with slashes. When a part fails, only the latest anyFolders need take more, so no pattern is slow.
func (p pattern) matches(rest string) bool {
	at, retryAt, retryRest := 0, -1, ""
	for rest != "" {
		name, after, _ := strings.Cut(rest, "/")
		switch {
		case at < len(p) && p[at] == anyFolders:
			at++
			retryAt, retryRest = at, after
		case at < len(p) && matchesName(p[at], name):
			at, rest = at+1, after
		case retryAt < 0:
			return false
		default:
			at, rest = retryAt, retryRest
			_, retryRest, _ = strings.Cut(rest, "/")
		}
	}
	return at == len(p)
}

func matchesName(part, name string) bool {
	ok, _ := path.Match(part, name) // compile makes no bad pattern
	return ok
}
