package session

import (
	_ "embed"
	"fmt"
	"strings"
)

// The history is rebuilt from the log with some of these, so a change may
// cost stored sessions their prompt cache once.
//
//go:embed wording.md
var wordings string

// wording fills in the named section of wording.md.
func wording(name string, args ...any) string {
	_, section, _ := strings.Cut(wordings, "## "+name+"\n")
	format, _, _ := strings.Cut(section, "\n## ")
	return strings.TrimSpace(fmt.Sprintf(format, args...))
}
