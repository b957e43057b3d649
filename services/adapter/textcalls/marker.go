package textcalls

import (
	"regexp"
	"strings"
	"sync"
)

// The kinds of block, and the mark of an answer.
const (
	powerShell = "PS"
	bash       = "SH"
	general    = "TOOL"
	final      = "FINAL"
)

func marker(name string) string { return "<<<" + name + ">>>" }

// block puts a body between markers. A label is a kind, and perhaps a tool's name.
func block(label, body string) string {
	kind, _, _ := strings.Cut(label, " ")
	return marker(label) + "\n" + body + "\n" + marker("END_"+kind)
}

// markerOf reads a line that is exactly a marker.
func markerOf(line string) (kind, tool string) {
	label, opened := strings.CutPrefix(strings.TrimRight(line, " \t\r\n"), "<<<")
	label, closed := strings.CutSuffix(label, ">>>")
	if !opened || !closed {
		return "", ""
	}
	kind, tool, _ = strings.Cut(label, " ")
	switch base := strings.TrimSuffix(strings.TrimPrefix(kind, "END_"), "_RESULT"); {
	case base == general && tool != "" && !strings.ContainsAny(tool, " <>"),
		tool == "" && (base == powerShell || base == bash || base == general || base == final):
		return kind, tool
	}
	return "", ""
}

// lookalike matches a marker, and whatever a model might write or take for one.
var lookalike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<<<[ /]*(END[ _]?)?(PS|SH|TOOL|FINAL)[^<>\n]{0,80}[^<> \n]*>`)
})

// disarm spoils the markers in text that Muyu did not write. Unless all is set, it spares those within a line.
func disarm(text string, all bool) string {
	if !strings.Contains(text, "<<<") {
		return text
	}
	var b strings.Builder
	done := 0
	for _, at := range lookalike().FindAllStringIndex(text, -1) {
		if before := strings.TrimRight(text[:at[0]], " \t"); all || before == "" || strings.ContainsRune("\r\n", rune(before[len(before)-1])) {
			b.WriteString(text[done:at[0]+2] + `\`)
			done = at[0] + 2
		}
	}
	return b.String() + text[done:]
}
