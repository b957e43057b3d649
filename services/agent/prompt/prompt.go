// Package prompt writes what a model is told at the start of a session.
package prompt

import (
	_ "embed"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
)

var (
	//go:embed system.md
	system string
	//go:embed instructions.md
	instructions string
	//go:embed skills.md
	skills string
)

// System is stored with the session, so that every request begins with the same bytes.
func System(w api.Workspace, preset api.Preset, g api.Guidance) string {
	parts := []string{strings.NewReplacer("{cwd}", w.Cwd, "{os}", w.OS, "{shell}", w.Shell).Replace(system)}
	if preset.Prompt != "" {
		parts = append(parts, strings.TrimSpace(preset.Prompt)+"\n")
	}
	for _, file := range g.Instructions {
		parts = append(parts, strings.ReplaceAll(instructions, "{path}", file.Path), file.Text+"\n")
	}
	list := ""
	for _, s := range g.Skills {
		if s.Problem == "" {
			list += "- " + s.Name + ": " + s.Description + "\n"
		}
	}
	if list != "" {
		parts = append(parts, skills+list)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
