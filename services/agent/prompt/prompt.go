// Package prompt writes what a model is told at the start of a session.
package prompt

import (
	_ "embed"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
)

//go:embed system.md
var system string

// System is stored with the session, so that every request begins with the same bytes.
func System(w api.Workspace) string {
	return strings.NewReplacer("{cwd}", w.Cwd, "{os}", w.OS, "{shell}", w.Shell).Replace(strings.TrimSpace(system))
}
