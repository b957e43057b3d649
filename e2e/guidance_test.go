package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func (r request) toolNames() string {
	var names []string
	for _, t := range r.Tools {
		names = append(names, t.Function.Name)
	}
	return strings.Join(names, " ")
}

func TestInstructionsLoadFromTheUserAndTheRootDown(t *testing.T) {
	s := newStack(t)
	s.write("../AGENTS.md", "above the repository")
	s.write("../home/AGENTS.md", "\ufeffrule one\r\nof the user\r\n")
	s.write(".git/HEAD", "")
	s.write("agents.md", "rule two")
	s.write("CLAUDE.md", "not beside AGENTS.md")
	s.write("a/CLAUDE.md", "rule three")
	s.write("a/b/c/AGENTS.md", "below the folder")
	s.dir = filepath.Join(s.dir, "a", "b")
	s.ok("run", "go")
	system := s.model.lastRequest().texts("system")[0]
	one, two, three := strings.Index(system, "\nrule one\nof the user\n"), strings.Index(system, "rule two"), strings.Index(system, "rule three")
	if one < 0 || two < one || three < two || strings.Count(system, "Instructions from") != 3 {
		t.Errorf("the system prompt:\n%s", system)
	}

	// A session keeps the rules that it began with, so its requests stay prefix-stable.
	s.write("AGENTS.md", "new")
	s.ok("run", "--continue", "again")
	wantPrefixStable(s)

	s.must(os.Remove(filepath.Join(s.dir, "AGENTS.md")))
	s.must(os.Symlink(s.home.Path("secret"), filepath.Join(s.dir, "AGENTS.md")))
	wantText(t, s.muyu("run", "go").stderr, "cannot load the instructions", "AGENTS.md")
}

func TestSkillsLoadOnDemand(t *testing.T) {
	s := newStack(t)
	s.write("../home/skills/deploy/SKILL.md", "\ufeff---\r\nname: deploy\r\ndescription: >\r\n  Ships it,\r\n  发布。\r\n---\r\nRun the steps.\r\n")
	s.write("../home/skills/deploy/ref/steps.md", "Step 1")
	s.write(".agents/skills/broken/SKILL.md", "no front matter")
	s.model.play(reply{calls: []call{
		{"skill", `{"name":"deploy"}`}, {"skill", `{"name":"deploy","file":"ref/steps.md"}`},
		{"skill", `{"name":"deploy","file":"../../secret"}`}, {"skill", `{"name":"nope"}`},
	}})
	s.ok("run", "go")
	last := s.model.lastRequest()
	system, results := last.texts("system")[0], last.texts("tool")
	wantText(t, system, "- deploy: Ships it, 发布。")
	wantEqual(t, "the body or the broken skill is in the prompt", strings.Contains(system, "Run the steps") || strings.Contains(system, "broken"), false)
	wantText(t, results[0], "Run the steps.", "ref/steps.md")
	wantEqual(t, "file", results[1], "Step 1")
	wantText(t, results[2], "has no file")
	wantText(t, results[3], "the skills are:", "deploy")
	wantText(t, s.ok("guidance"), "skill broken", "is left out: it must begin with")
}

func TestPresets(t *testing.T) {
	s := newStack(t).up()
	s.ok("run", "go")
	wantText(t, s.model.lastRequest().toolNames(), "shell", "web_fetch", "task", "skill")
	s.ok("run", "--preset", "code", "go")
	if names := s.model.lastRequest().toolNames(); !strings.Contains(names, "shell") || strings.Contains(names, "search") || strings.Contains(names, "web") {
		t.Errorf("code has %s", names)
	}

	s.write("../home/presets/Mine.toml", "mode = \"plan\"\nprompt = \"Be terse.\"\ntools = [\"shell\", \"to*\"]\n")
	id := s.session("")
	do(s, api.ConfigureSession, api.ConfigureRequest{Session: id, Preset: "mine"})
	s.ok("run", "--session", id, "go")
	wantEqual(t, "tools", s.model.lastRequest().toolNames(), "shell todo")
	wantText(t, s.model.lastRequest().texts("system")[0], "Be terse.")
	wantEqual(t, "mode", all[event.PresetChanged](s)[0].Mode, event.Plan)
	wantText(t, s.muyu("run", "--session", id, "--preset", "code", "go").stderr, "keeps its preset")

	s.write("../home/presets/slip.toml", `without = ["shel"]`)
	s.write("../home/presets/typo.toml", `tool = []`)
	wantText(t, s.muyu("run", "--preset", "slip", "go").stderr, `names the tool "shel"`)
	wantText(t, s.muyu("run", "--preset", "typo", "go").stderr, "typo.toml", `unknown key "tool"`)
	wantText(t, s.muyu("run", "--preset", "nope", "go").stderr, "the presets are code, code-fullweb, mine")

	s.ok("run", "--preset", "research", "go")
	wantEqual(t, "research", s.model.lastRequest().toolNames(), "bing_search glob grep read web_fetch web_search")
}
