package session

import (
	_ "embed"
	"fmt"
	"strings"
)

// The history is rebuilt from the log with aside, direct_call and no_output,
// so a change to those costs every stored session its prompt cache.
//
//go:embed wording.md
var wordings string

// wording fills in the named section of wording.md.
func wording(name string, args ...any) string {
	_, section, _ := strings.Cut(wordings, "## "+name+"\n")
	format, _, _ := strings.Cut(section, "\n## ")
	return strings.TrimSpace(fmt.Sprintf(format, args...))
}
