package plugin

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/home"
)

// RecordFile makes a folder under the home's plugins an installed plugin.
const RecordFile = "installed.json"

// Installed is a plugin in the home. It holds the manifest as it was checked, whatever becomes of the file.
type Installed struct {
	Manifest
	Source   string // a folder or a git URL
	Commit   string
	Digest   string // of its files as they came
	Revision string // the folder that has them; an update makes a new one

	Dir     string `json:"-"` // all that it has on disk
	Problem string `json:"-"` // why its record cannot be read
}

// Root is the folder of its files.
func (p Installed) Root() string { return filepath.Join(p.Dir, p.Revision) }

// Data is a folder for it to write in, which lasts through updates.
func (p Installed) Data() string { return filepath.Join(p.Dir, "data") }

// Variables are what its programs are told.
func (p Installed) Variables() map[string]string {
	return map[string]string{"PLUGIN_ROOT": p.Root(), "PLUGIN_DATA": p.Data()}
}

// List reads the installed plugins, by name. One with a Problem declares nothing.
func List(dir home.Dir) (plugins []Installed) {
	entries, _ := os.ReadDir(dir.Path("plugins")) // there need be none
	for _, entry := range entries {
		var p Installed
		data, err := os.ReadFile(dir.Path("plugins", entry.Name(), RecordFile))
		if errors.Is(err, fs.ErrNotExist) || !entry.IsDir() {
			continue
		} else if err == nil {
			err = json.Unmarshal(data, &p)
		}
		if err != nil {
			p = Installed{Problem: "its record cannot be read (" + err.Error() + "); remove it and add it again"}
		}
		p.Name, p.Dir = entry.Name(), dir.Path("plugins", entry.Name())
		plugins = append(plugins, p)
	}
	return plugins
}

// SkillsDir is the folder of its skills, or empty.
func (p Installed) SkillsDir() string { return p.folder(p.Skills) }

// PresetsDir is the folder of its presets, or empty.
func (p Installed) PresetsDir() string { return p.folder(p.Presets) }

func (p Installed) folder(name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(p.Root(), name)
}

// Summary leaves out what may be secret: variables, headers, and a URL's user.
func (p Installed) Summary() api.Plugin {
	s := api.Plugin{
		Name: p.Name, Version: p.Version, Description: p.Description, Source: p.Source, Commit: p.Commit, Problem: p.Problem,
		Servers: slices.Sorted(maps.Keys(p.Servers)), Skills: p.SkillsDir(), Presets: p.PresetsDir(),
	}
	if u, err := url.Parse(p.Source); err == nil && u.User != nil {
		u.User = nil
		s.Source = u.String()
	}
	for _, w := range p.Workers {
		for name := range w.Tools {
			s.Tools = append(s.Tools, p.ToolPrefix()+name)
		}
	}
	for name := range p.Subscribers {
		s.Subscribers = append(s.Subscribers, p.SubscriberName(name))
	}
	slices.Sort(s.Tools)
	slices.Sort(s.Subscribers)
	return s
}
