package turn

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
)

// Describe shows an approval's arguments whole, and marks their later lines so that none can pass for Muyu's own.
func Describe(p api.Approval) string {
	where := map[string]string{
		"no_sandbox": ", with no sandbox", "outside_sandbox": ", outside the sandbox",
		"question": ", a question for you", "hook": ", although a hook says: " + p.Note,
	}[p.Reason]
	lines := []string{fmt.Sprintf("%s in %s%s", p.Tool, p.Cwd, where)}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(p.Args, &fields) // the adapter lets only objects through
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := string(fields[name])
		_ = json.Unmarshal(fields[name], &value) // all but a string stays JSON
		lines = append(lines, "    "+name+": "+value)
	}
	for _, rule := range p.Rules {
		lines = append(lines, `  "always" adds `+rule)
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "\n", "\n    | ")
	}
	return strings.Join(lines, "\n") + "\n"
}
