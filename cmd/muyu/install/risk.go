package install

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/muyu-harness/muyu/services/agent/preset"
	"github.com/muyu-harness/muyu/services/runner/guidance"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/textfile"
)

const installStep = "install step"

// job is a command that a plugin runs.
type job struct {
	what string
	plugin.Program
}

func (c *check) jobs() (jobs []job) {
	for _, step := range c.p.Install {
		jobs = append(jobs, job{installStep, step})
	}
	for _, name := range sorted(c.p.Workers) {
		jobs = append(jobs, job{"worker " + name, c.p.Workers[name].Program})
	}
	for _, name := range sorted(c.p.Servers) {
		if s := c.p.Servers[name]; s.Command != "" {
			jobs = append(jobs, job{"server " + name, plugin.Program{Command: slices.Concat([]string{s.Command}, s.Args), Env: s.Env}})
		}
	}
	for _, name := range sorted(c.p.Subscribers) {
		jobs = append(jobs, job{"subscriber " + name, c.p.Subscribers[name].Program})
	}
	return jobs
}

// show writes a command so that each of its words can be told apart.
func show(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if quoted := strconv.Quote(word); word == "" || strings.Contains(word, " ") || quoted != `"`+word+`"` {
			words[i] = quoted
		}
	}
	return strings.Join(words, " ")
}

// risks names what a command line or a script does that the user must agree to. It
// goes by words, so it finds what an honest author wrote, and not what another hid.
func risks(text string) (found []string) {
	const (
		download = `\b(curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring|downloadfile|urlopen|urlretrieve)\b`
		run      = `\|\s*(sudo\s+)?(\S*/)?(\w*sh|python[\d.]*|node|perl|ruby)\b|[$<]\(\s*(curl|wget)|\b(iex|invoke-expression|start-process|eval|exec|chmod|bash|sh|source)\s|\b(iex|exec|eval)\b|\s\./\w`
		fetchers = `\b(npx|pnpx|bunx|uvx|(pipx|uv|uv tool|deno|docker|podman) run|(pnpm|yarn) dlx|npm exec|go run \S+@)`
	)
	has := func(pattern string) bool { return regexp.MustCompile(`(?i)` + pattern).MatchString(text) }
	if has(fetchers) || has(download) && has(run) {
		found = append(found, "downloads and runs code")
	}
	if has(`\b(sudo|doas|pkexec|runas|gsudo)\b`) {
		found = append(found, "asks for an administrator's rights")
	}
	return found
}

func (c *check) commands() {
	for _, j := range c.jobs() {
		expand := plugin.Expander{Own: c.p.Variables()}
		command := expand.Command(j.Args(), "", nil, nil)
		text := strings.Join(command.Args, " ")
		var variables []string
		for _, name := range sorted(j.Env) {
			variables = append(variables, name+"="+j.Env[name])
		}
		for _, word := range slices.Concat(command.Args, strings.Fields(text)) {
			text += "\n" + c.script(word)
		}
		found := risks(strings.Join(variables, " ") + " " + text)
		if j.what == installStep {
			found = append([]string{"runs now"}, found...)
		}
		if line := show(append(variables, j.Args()...)); found == nil {
			c.add(Met, "command", "%s: %s", j.what, line)
		} else {
			c.ask("command", "%s (%s): %s", j.what, strings.Join(found, ", "), line)
		}
	}
	for _, s := range guidance.SkillsIn(c.p.SkillsDir()) {
		if found := risks(c.script(s.Path)); found != nil {
			c.ask("command", "skill %s has a step that %s", s.Name, strings.Join(found, ", and one that "))
		}
	}
}

// script returns the text of the plugin's file that a word names, if there is one.
func (c *check) script(word string) string {
	name := strings.TrimPrefix(word, c.p.Root()+string(os.PathSeparator))
	if !filepath.IsLocal(name) {
		return ""
	}
	text, _ := textfile.Read(filepath.Join(c.p.Root(), name), 4<<20) // most words are no file
	return string(text)
}

func (c *check) rights() {
	expand := plugin.Expander{Own: c.p.Variables()}
	for _, j := range c.jobs() {
		expand.Command(j.Args(), "", nil, j.Env)
	}
	if len(c.jobs()) > 0 {
		c.add(Unknown, "right", "its programs run as you, outside the sandbox; Muyu cannot tell all that they do")
	}
	for _, name := range sorted(c.p.Workers) {
		tools := c.p.Workers[name].Tools
		for _, name := range sorted(tools) {
			if spec := tools[name].Spec(c.p.ToolPrefix() + name); spec.Effect.Changes() {
				c.add(Met, "right", "%s asks before each call", spec.Name)
			} else {
				c.ask("right", "%s runs without approval, even in plan mode, on its word that its effect is %s", spec.Name, spec.Effect)
			}
		}
	}
	for _, name := range sorted(c.p.Servers) {
		s := c.p.Servers[name]
		expand.Text(s.URL)
		expand.Values(s.Headers)
		if c.add(Met, "right", "the tools of server %s ask before each call", name); s.URL != "" {
			c.add(Met, "right", "server %s is reached at %s", name, s.URL)
		}
	}
	for _, name := range sorted(c.p.Subscribers) {
		c.add(Met, "right", "subscriber %s reads these events of all sessions: %s", name, c.p.Subscribers[name].Types)
	}
	for _, p := range preset.In(c.p.PresetsDir()) {
		if p.Mode == event.Full {
			c.ask("right", "preset %s starts sessions in full mode, with no approvals and no sandbox", p.Name)
		}
	}
	slices.Sort(expand.Read)
	for _, name := range slices.Compact(expand.Read) {
		if entry := name + "=" + os.Getenv(name); len(c.cfg.Shell.WithoutSecrets([]string{entry})) == 0 {
			c.ask("right", "it reads %s, which looks like a secret", name)
		} else {
			c.add(Met, "right", "it reads the variable %s", name)
		}
	}
	if expand.Err != nil {
		c.add(NotMet, "variable", "%v", expand.Err)
	}
}
