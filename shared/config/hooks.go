package config

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
)

// Hooks are the [[hooks]] sections, in the order in which they run.
type Hooks []Hook

// Hook is a program that judges a model's call before it runs.
type Hook struct {
	Name     string   `toml:"name"`
	Tools    []string `toml:"tools"` // names or patterns; none is all
	Command  []string `toml:"command"`
	TimeoutS int      `toml:"timeout_s"` // 0 is DefaultHookTimeoutS
}

// DefaultHookTimeoutS is how long a hook may take unless it says otherwise.
const DefaultHookTimeoutS = 10

// Covers reports whether the hook judges a tool's calls.
func (h Hook) Covers(tool string) bool {
	return len(h.Tools) == 0 || slices.ContainsFunc(h.Tools, func(pattern string) bool {
		ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(tool)) // check has tried it
		return ok
	})
}

// Cover reports whether any hook judges a tool's calls.
func (hooks Hooks) Cover(tool string) bool {
	return slices.ContainsFunc(hooks, func(h Hook) bool { return h.Covers(tool) })
}

func (hooks Hooks) check() error {
	var errs []error
	for i, h := range hooks {
		if !event.ValidName(h.Name) || len(h.Command) == 0 {
			errs = append(errs, fmt.Errorf(`hook %d needs a name of %s, and a command such as ["python3", "check.py"]`, i+1, event.NameRule))
		}
		for _, pattern := range h.Tools {
			if _, err := path.Match(pattern, ""); err != nil {
				errs = append(errs, fmt.Errorf("hook %s: %q is not a tool's name or a pattern such as web_*", h.Name, pattern))
			}
		}
		errs = append(errs, within("timeout_s of hook "+h.Name, h.TimeoutS, 0, 3600))
	}
	return errors.Join(errs...)
}
