package config

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// ParsePreset fills p from the text of its file.
func ParsePreset(text []byte, p *api.Preset) error {
	if err := textfile.DecodeTOML(text, p); err != nil {
		return err
	}
	for _, pattern := range slices.Concat(p.Tools, p.Without) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is not a tool's name or a pattern such as web_*", pattern)
		}
	}
	if p.Mode = event.Mode(strings.ToLower(string(p.Mode))); p.Mode != "" {
		return Locate(text, p.Mode.Check())
	}
	return nil
}
