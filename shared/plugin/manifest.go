// Package plugin reads a plugin's manifest, and the record of what is installed in the home.
package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/mod/semver"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// ManifestFile is in a plugin's top folder.
const ManifestFile = "plugin.toml"

// Manifest is what a plugin declares.
type Manifest struct {
	Name        string   `toml:"name"`
	Version     string   `toml:"version"`
	Description string   `toml:"description"`
	Muyu        string   `toml:"muyu"` // the oldest release that it works with
	OS          []string `toml:"os"`
	Programs    []string `toml:"programs"` // needed on PATH, besides those of its commands
	Ports       []int    `toml:"ports"`
	Skills      string   `toml:"skills"` // a folder of the plugin, as is Presets
	Presets     string   `toml:"presets"`

	Install     []Program                `toml:"install"`
	Workers     map[string]Worker        `toml:"workers"`
	Servers     map[string]config.Server `toml:"servers"`
	Subscribers map[string]Subscriber    `toml:"subscribers"`
}

// Program is a command that runs in the plugin's folder, with no shell.
type Program struct {
	Command []string          `toml:"command"`
	Windows []string          `toml:"command_windows"`
	Env     map[string]string `toml:"env"`
}

// Args is the command for this system.
func (p Program) Args() []string {
	if runtime.GOOS == "windows" && len(p.Windows) > 0 {
		return p.Windows
	}
	return p.Command
}

// Worker is a program that answers its tools' calls in JSON lines.
type Worker struct {
	Program
	Tools map[string]Tool `toml:"tools"`
}

// Tool is one of a worker's tools.
type Tool struct {
	Description string         `toml:"description"`
	Effect      event.Effect   `toml:"effect"`
	Schema      map[string]any `toml:"schema"`
}

// Subscriber is a program that is run for each event of the given types.
type Subscriber struct {
	Program
	Types string `toml:"types"`
}

// Spec fills in what the manifest may leave out. By default a tool asks for approval.
func (t Tool) Spec(name string) event.ToolSpec {
	schema := map[string]any{"properties": map[string]any{}}
	maps.Copy(schema, t.Schema)
	schema["type"] = "object"
	return event.ToolSpec{Name: name, Description: t.Description, Schema: event.JSON(schema), Effect: cmp.Or(t.Effect, event.Exec)}
}

// Validator compiles the tool's schema.
func (t Tool) Validator() (*jsonschema.Resolved, error) {
	if depth(t.Schema) > maxSchemaDepth {
		return nil, fmt.Errorf("it is nested more than %d deep", maxSchemaDepth)
	}
	if _, err := json.Marshal(t.Schema); err != nil { // TOML has nan and inf
		return nil, err
	}
	if err := checkRefs(t.Schema); err != nil {
		return nil, err
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(t.Spec("").Schema, &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

// maxSchemaDepth spares the library, whose time grows with the square of the depth.
const maxSchemaDepth = 64

func depth(value any) (deepest int) {
	inner, _ := value.([]any)
	if table, ok := value.(map[string]any); ok {
		inner = slices.Collect(maps.Values(table))
	}
	for _, v := range inner {
		deepest = max(deepest, 1+depth(v))
	}
	return deepest
}

// ToolPrefix begins the names of the workers' tools, so that none can pass for a built-in one.
func (m Manifest) ToolPrefix() string { return m.Name + "__" }

// SubscriberName is the name under which Muyu keeps a subscriber's position.
func (m Manifest) SubscriberName(name string) string { return m.Name + "__" + name }

// ReadManifest reads and checks the manifest in dir.
func ReadManifest(dir string) (m Manifest, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return m, err
	}
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), ManifestFile) })
	if i < 0 {
		return m, fmt.Errorf("it has no %s in its top folder", ManifestFile)
	}
	text, err := textfile.Read(filepath.Join(dir, entries[i].Name()), 256<<10)
	if err != nil {
		return m, err
	}
	if err = textfile.DecodeTOML(text, &m); err == nil {
		m.normalise()
		err = m.check(dir)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w (see docs/plugins.md)", ManifestFile, err)
	}
	return m, nil
}

func (m *Manifest) normalise() {
	m.Name, m.Muyu = strings.ToLower(m.Name), strings.TrimPrefix(m.Muyu, "v")
	for i, system := range m.OS {
		m.OS[i] = strings.ReplaceAll(strings.ToLower(system), "macos", "darwin")
	}
	for _, w := range m.Workers {
		for name, t := range w.Tools {
			t.Effect = event.Effect(strings.ToLower(string(t.Effect)))
			w.Tools[name] = t
		}
	}
}

// ValidName reports whether s can name a plugin or one of its parts. Two such names fit in one tool's.
func ValidName(s string) bool {
	return event.ValidName(s) && len(s) <= 30 && !strings.Contains(s, "__") && strings.Trim(s, "-_") == s
}

func (m Manifest) check(dir string) error {
	var problems []string
	need := func(holds bool, format string, args ...any) {
		if !holds {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	named := func(kind, name string) {
		need(ValidName(name), "the %s name %q must be 1 to 30 letters and digits, with - or a single _ between them", kind, name)
	}
	runs := func(what string, p Program) {
		need(len(p.Command) > 0 && p.Args()[0] != "", `%s needs a command, such as ["python3", "main.py"]`, what)
	}
	named("plugin", m.Name)
	need(m.Name != "mcp", `the name "mcp" is taken by the tools of MCP servers`)
	need(m.Muyu == "" || semver.IsValid("v"+m.Muyu), `muyu is %q, but must be the oldest version that works, such as "0.1.0"`, m.Muyu)
	for _, system := range m.OS {
		need(slices.Contains([]string{"linux", "darwin", "windows"}, system), "os has %q, but may have only linux, macos and windows", system)
	}
	for _, port := range m.Ports {
		need(port > 0 && port < 1<<16, "ports has %d, but a port is from 1 to 65535", port)
	}
	for key, folder := range map[string]string{"skills": m.Skills, "presets": m.Presets} {
		info, err := os.Stat(filepath.Join(dir, folder))
		need(folder == "" || filepath.IsLocal(folder) && err == nil && info.IsDir(), "%s is %q, but must be a folder inside the plugin", key, folder)
	}
	for i, step := range m.Install {
		runs(fmt.Sprint("install step ", i+1), step)
	}
	tools := map[string]bool{}
	for name, w := range m.Workers {
		named("worker", name)
		runs("worker "+name, w.Program)
		need(len(w.Tools) > 0, "worker %s declares no tools", name)
		for name, t := range w.Tools {
			named("tool", name)
			_, err := t.Validator()
			need(err == nil, "the schema of tool %s is no JSON Schema: %v", name, err)
			need(t.Description != "", "tool %s needs a description", name)
			need(t.Effect == "" || slices.Contains(t.Effect.Values(), string(t.Effect)), "the effect of tool %s must be read, net, write or exec", name)
			need(!tools[name], "two workers declare the tool %s", name)
			tools[name] = true
		}
	}
	for name, server := range m.Servers {
		named("server", name)
		_, err := server.Transport()
		need(err == nil, "server %s: %v", name, err)
	}
	for name, s := range m.Subscribers {
		named("subscriber", name)
		runs("subscriber "+name, s.Program)
		_, err := api.Types(s.Types)
		need(err == nil, "subscriber %s: %v", name, err)
		need(strings.Trim(s.Types, ", ") != "", `subscriber %s needs types, such as "turn.finished" or "*"`, name)
	}
	if slices.Sort(problems); problems != nil {
		return errors.New(strings.Join(problems, "; "))
	}
	return nil
}
