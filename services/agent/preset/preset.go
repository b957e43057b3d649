// Package preset reads the named setups that a session can start from.
package preset

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/textfile"
)

//go:embed *.toml
var builtIn embed.FS

// List reads the presets anew. A file in the home's presets folder replaces any other of its name, and a plugin's replaces none.
func List(cfg config.Config) api.PresetList {
	var all []api.Preset
	for _, p := range plugin.List(cfg.Home) {
		all = append(all, In(p.PresetsDir())...)
	}
	entries, _ := builtIn.ReadDir(".")
	presets := map[string]api.Preset{}
	for _, p := range slices.Concat(all, load("", entries, builtIn.ReadFile), In(cfg.Home.Path("presets"))) {
		presets[p.Name] = p
	}
	return api.PresetList{
		Default: strings.ToLower(cmp.Or(cfg.Now().Preset, "code-fullweb")),
		Presets: slices.SortedFunc(maps.Values(presets), func(a, b api.Preset) int { return strings.Compare(a.Name, b.Name) }),
	}
}

// In reads the presets in one folder.
func In(dir string) []api.Preset {
	entries, _ := os.ReadDir(dir) // there need be none
	return load(dir, entries, func(file string) ([]byte, error) { return textfile.Read(file, config.MaxPreset) })
}

func load(dir string, entries []fs.DirEntry, read func(string) ([]byte, error)) (presets []api.Preset) {
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(strings.ToLower(entry.Name()), ".toml"); ok && !strings.HasPrefix(name, ".") { // editors and macOS leave hidden twins
			file, p := filepath.Join(dir, entry.Name()), api.Preset{Name: name}
			text, err := read(file)
			if err = cmp.Or(err, config.ParsePreset(text, &p)); err != nil {
				p.Problem = fmt.Sprintf("%s: %v", file, err)
			}
			presets = append(presets, p)
		}
	}
	return presets
}

// Find returns the named preset, or with no name the default one.
func Find(cfg config.Config, name string) (api.Preset, error) {
	list := List(cfg)
	name = cmp.Or(name, list.Default)
	var names []string
	for _, p := range list.Presets {
		switch names = append(names, p.Name); {
		case !strings.EqualFold(p.Name, name):
		case p.Problem != "":
			return p, api.Errorf(api.Invalid, "%s", p.Problem)
		default:
			return p, nil
		}
	}
	return api.Preset{}, api.Errorf(api.NotFound, "there is no preset %q; the presets are %s", name, strings.Join(names, ", "))
}

// Choose returns the preset's tools. A name that no tool has is an error, since
// a slip in `without` would grant what it meant to withhold.
func Choose(p api.Preset, offered []event.ToolSpec) ([]event.ToolSpec, error) {
	matches := func(patterns []string, name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)) // ParsePreset has checked it
			return ok
		})
	}
	for _, name := range slices.Concat(p.Tools, p.Without) {
		if event.ValidName(name) && !slices.ContainsFunc(offered, func(t event.ToolSpec) bool { return strings.EqualFold(t.Name, name) }) {
			return nil, api.Errorf(api.Invalid, "preset %s names the tool %q, which no worker offers; see `muyu tool`", p.Name, name)
		}
	}
	return slices.DeleteFunc(slices.Clone(offered), func(t event.ToolSpec) bool {
		return p.Tools != nil && !matches(p.Tools, t.Name) || matches(p.Without, t.Name)
	}), nil
}
