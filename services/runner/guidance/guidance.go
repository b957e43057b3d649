// Package guidance finds what people have written for agents: instruction
// files, which a session always has, and skills, which it loads on demand.
package guidance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/sandbox"
	"github.com/muyu-harness/muyu/shared/textfile"
)

const maxFile = 256 << 10

// Read gathers a folder's guidance. An instruction file that cannot be read is
// an error, since a session without it would break rules that it never saw.
func Read(cfg config.Config, cwd string) (api.Guidance, error) {
	g := api.Guidance{Instructions: []api.Instructions{}, Skills: []api.Skill{}}
	for _, p := range places(cfg, cwd) {
		path := p.instructions()
		if path == "" {
			continue
		}
		text, err := p.read(path)
		if err != nil {
			return g, api.Errorf(api.Invalid, "cannot load the instructions: %v", err)
		}
		if text != "" {
			g.Instructions = append(g.Instructions, api.Instructions{Path: path, Text: text})
		}
	}
	g.Skills = append(g.Skills, Skills(cfg, cwd)...)
	return g, nil
}

// place is a folder that may hold guidance.
type place struct {
	dir       string
	skillDirs []string
	// mayRead keeps a link in a cloned repository from showing the model the user's secrets.
	mayRead func(path string) error
}

func anything(string) error { return nil }

// places lists the plugins' and the user's, then each folder from the repository's root down to cwd.
func places(cfg config.Config, cwd string) []place {
	own := place{dir: string(cfg.Home), mayRead: anything}
	for _, p := range plugin.List(cfg.Home) {
		own.skillDirs = append(own.skillDirs, p.SkillsDir())
	}
	if user, err := os.UserHomeDir(); err == nil {
		own.skillDirs = append(own.skillDirs, filepath.Join(user, ".agents", "skills"))
	}
	own.skillDirs = append(own.skillDirs, cfg.Home.Path("skills"))

	mayRead := func(path string) error { return sandbox.For(cfg, cwd).CanRead(path) }
	var project []place
	for dir := cwd; ; dir = filepath.Dir(dir) {
		project = append(project, place{dir, []string{filepath.Join(dir, ".claude", "skills"), filepath.Join(dir, ".agents", "skills")}, mayRead})
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		if dir == filepath.Dir(dir) { // no repository
			project = project[:1]
			break
		}
	}
	slices.Reverse(project)
	return append([]place{own}, project...)
}

func (p place) instructions() string { return find(p.dir, "AGENTS.md", "CLAUDE.md") }

// find returns the first of the named files that dir has, in any letter case.
func find(dir string, names ...string) string {
	entries, _ := os.ReadDir(dir) // a folder that is not there has none
	for _, name := range names {
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), name) && !entry.IsDir() {
				return filepath.Join(dir, entry.Name())
			}
		}
	}
	return ""
}

func (p place) read(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		err = p.mayRead(target)
	}
	if err != nil {
		return "", &os.PathError{Op: "read", Path: path, Err: err}
	}
	text, err := textfile.Read(target, maxFile)
	return strings.TrimSpace(string(text)), err
}
