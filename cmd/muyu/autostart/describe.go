package autostart

import (
	_ "embed"
	"fmt"
	"html"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

const launchdLabel = "io.github.muyu-harness.muyu"

var (
	//go:embed muyu.service
	unitFormat string
	//go:embed agent.plist
	agentFormat string
	//go:embed task.xml
	taskFormat string
)

func systemdUnit(command, env []string) []byte {
	quoted := func(words []string) (line string) {
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`)
		for _, word := range words {
			line += ` "` + escape.Replace(word) + `"`
		}
		return strings.TrimPrefix(line, " ")
	}
	return fmt.Appendf(nil, unitFormat, quoted(command[:1]), strings.ReplaceAll(quoted(command[1:]), "$", "$$"), quoted(env))
}

func launchdAgent(command, env []string) []byte {
	var arguments, variables strings.Builder
	for _, word := range command {
		fmt.Fprintf(&arguments, "<string>%s</string>", html.EscapeString(word))
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		fmt.Fprintf(&variables, "<key>%s</key><string>%s</string>", html.EscapeString(name), html.EscapeString(value))
	}
	return fmt.Appendf(nil, agentFormat, launchdLabel, &arguments, &variables)
}

// logonTask is in UTF-16, as the Task Scheduler's own exports are. No Windows path holds a quote.
func logonTask(command []string, user, folder string) []byte {
	arguments := `"` + strings.Join(command[1:], `" "`) + `"`
	if strings.HasSuffix(arguments, `\"`) { // a drive's root
		arguments = strings.TrimSuffix(arguments, `"`) + `\"`
	}
	task := fmt.Appendf(nil, taskFormat, user, html.EscapeString(command[0]), html.EscapeString(arguments), html.EscapeString(folder))
	task, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(task) // it encodes any text
	return task
}
