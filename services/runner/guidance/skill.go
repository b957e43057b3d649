package guidance

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const maxField, maxListed = 1024, 100

type skill struct {
	api.Skill
	body string
	place
}

// Skills lists those that a session in cwd gets.
func Skills(cfg config.Config, cwd string) []api.Skill { return describe(skills(places(cfg, cwd))) }

// SkillsIn lists those in one folder of skills.
func SkillsIn(dir string) []api.Skill {
	return describe(skills([]place{{skillDirs: []string{dir}, mayRead: anything}}))
}

func describe(skills []skill) (list []api.Skill) {
	for _, s := range skills {
		list = append(list, s.Skill)
	}
	return list
}

// skills lists the places' skills by name. Of two with one name, the later wins.
func skills(places []place) []skill {
	found := map[string]skill{}
	for _, p := range places {
		for _, dir := range p.skillDirs {
			entries, _ := os.ReadDir(dir) // a folder that is not there has none
			for _, entry := range entries {
				if path := find(filepath.Join(dir, entry.Name()), "SKILL.md"); path != "" {
					s := skill{Skill: api.Skill{Name: entry.Name(), Path: path}, place: p}
					if err := s.load(); err != nil {
						s.Problem = err.Error()
					}
					found[s.Name] = s
				}
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b skill) int { return strings.Compare(a.Name, b.Name) })
}

func (s *skill) load() error {
	text, err := s.read(s.Path)
	if err != nil {
		return err
	}
	return s.parse(text)
}

func (s *skill) parse(text string) error {
	front, rest, closed := strings.Cut(text, "\n---")
	if !closed || !strings.HasPrefix(front, "---") {
		return errors.New("it must begin with a name and a description between two lines of ---")
	}
	var fields map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(front), &fields); err != nil {
		return fmt.Errorf("its front matter is not YAML (%w); a value with a colon needs quotes", err)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		var value string
		node := fields[key]
		_ = node.Decode(&value) // a list or a map counts as absent
		words := []rune(strings.Join(strings.Fields(value), " "))
		switch value = strings.TrimSpace(string(words[:min(len(words), maxField)])); strings.ToLower(key) {
		case "name":
			s.Name = cmp.Or(value, s.Name)
		case "description":
			s.Description = value
		}
	}
	if _, s.body, _ = strings.Cut(rest, "\n"); s.Description == "" {
		return errors.New("its front matter has no description")
	}
	return nil
}

//go:embed skill.md
var description string

type skillArgs struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
}

// SkillTool can read a skill's other files, because the user's own skills are out of the other tools' reach.
func SkillTool(cfg config.Config) tool.Tool {
	return tool.New("skill", description, event.Read, func(_ context.Context, call api.Call, args skillArgs) tool.Result {
		var names []string
		for _, s := range skills(places(cfg, call.Cwd)) {
			switch names = append(names, s.Name); {
			case !strings.EqualFold(s.Name, args.Name):
			case s.Problem != "":
				return tool.Fail("bad_skill", "skill %s cannot be loaded: %s", s.Name, s.Problem)
			case args.File != "":
				return s.file(args.File)
			default:
				return tool.Result{Output: strings.TrimSpace(s.body) + s.listing()}
			}
		}
		return tool.Fail("not_found", "there is no skill %q; the skills are: %s", args.Name, cmp.Or(strings.Join(names, ", "), "none"))
	})
}

func (s skill) file(name string) tool.Result {
	dir, dirErr := filepath.EvalSymlinks(filepath.Dir(s.Path))
	path, err := filepath.EvalSymlinks(filepath.Join(dir, name))
	if inside, _ := filepath.Rel(dir, path); dirErr != nil || err != nil || !filepath.IsLocal(inside) {
		return tool.Fail("not_found", "skill %s has no file %q%s", s.Name, name, s.listing())
	}
	text, err := s.read(path)
	if err != nil {
		return tool.Fail("unreadable", "%v", err)
	}
	return tool.Result{Output: text}
}

func (s skill) listing() string {
	dir := filepath.Dir(s.Path)
	var files []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // it lists what it can
		switch {
		case len(files) == maxListed:
			return fs.SkipAll
		case err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case err == nil && !entry.IsDir() && name != filepath.Base(s.Path):
			files = append(files, name)
		}
		return nil
	})
	if len(files) == 0 {
		return ""
	}
	return "\n\nIts other files, in " + dir + ": " + strings.Join(files, ", ")
}
