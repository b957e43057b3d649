package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/muyu-harness/muyu/services/agent/preset"
	"github.com/muyu-harness/muyu/services/runner/guidance"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/subscriber"
	"github.com/muyu-harness/muyu/shared/version"
)

// Verdict is what the check found about one item.
type Verdict string

// The verdicts. A plugin with anything NotMet is not installed.
const (
	Met     Verdict = "met"
	NotMet  Verdict = "not met"
	Unknown Verdict = "unknown"
)

// Item is one line of the check.
type Item struct {
	Verdict       Verdict
	Topic, Detail string
	Confirm       bool // the user must agree to it
}

type check struct {
	*Store
	p, old plugin.Installed
	items  []Item
}

// Check judges a staged plugin, and runs none of it. Old is the one that it would replace, or the zero value.
func (s *Store) Check(ctx context.Context, p, old plugin.Installed) []Item {
	c := &check{Store: s, p: p, old: old}
	c.system()
	c.programs()
	c.names(ctx)
	c.ports()
	c.commands()
	c.rights()
	return c.items
}

func (c *check) add(verdict Verdict, topic, format string, args ...any) {
	c.items = append(c.items, Item{Verdict: verdict, Topic: topic, Detail: fmt.Sprintf(format, args...)})
}

func (c *check) ask(topic, format string, args ...any) {
	c.items = append(c.items, Item{Unknown, topic, fmt.Sprintf(format, args...), true})
}

func metIf(holds bool) Verdict {
	if holds {
		return Met
	}
	return NotMet
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (c *check) system() {
	if c.p.Muyu == "" {
		c.add(Unknown, "Muyu", "it names no version; this is %s", version.Version)
	} else {
		c.add(metIf(semver.Compare("v"+version.Version, "v"+c.p.Muyu) >= 0), "Muyu", "it needs %s or newer; this is %s", c.p.Muyu, version.Version)
	}
	if len(c.p.OS) == 0 {
		c.add(Unknown, "OS", "it names none; this is %s", runtime.GOOS)
	} else {
		c.add(metIf(slices.Contains(c.p.OS, runtime.GOOS)), "OS", "it runs on %s; this is %s", strings.Join(c.p.OS, ", "), runtime.GOOS)
	}
}

func (c *check) programs() {
	names := slices.Clone(c.p.Programs)
	for _, j := range c.jobs() {
		names = append(names, j.Args()[0])
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		expand := plugin.Expander{Own: c.p.Variables()}
		path, err := expand.Command([]string{name}, c.p.Root(), nil, nil).Path()
		switch {
		case err == nil && strings.HasPrefix(path, c.p.Root()):
			c.add(Met, "program", "%s comes with it", name)
		case err == nil:
			c.add(Met, "program", "%s is %s", name, path)
		case len(c.p.Install) > 0 && strings.ContainsAny(name, `/\`):
			c.add(Unknown, "program", "%s is missing, but an install step may make it", name)
		default:
			c.add(NotMet, "program", "%s is missing, or cannot be run", name)
		}
	}
}

// brings lists the names that a plugin takes, each after its kind.
func brings(p plugin.Installed) []string {
	names := []string{"plugin " + p.Name}
	summary := p.Summary()
	for _, part := range []struct {
		kind  string
		names []string
	}{{"tool", summary.Tools}, {"server", summary.Servers}, {"subscriber", summary.Subscribers}} {
		for _, name := range part.names {
			names = append(names, part.kind+" "+name)
		}
	}
	for _, s := range guidance.SkillsIn(p.SkillsDir()) {
		names = append(names, "skill "+s.Name)
	}
	for _, own := range preset.In(p.PresetsDir()) {
		names = append(names, "preset "+own.Name)
	}
	return names
}

// holders says who has each name now.
func (c *check) holders(ctx context.Context) map[string]string {
	held := map[string]string{}
	hold := func(name, holder string) { held[strings.ToLower(name)] = holder }
	servers, err := c.cfg.Servers()
	if err != nil {
		c.add(Unknown, "name", "%v", err)
	}
	for name := range servers {
		hold("server "+name, "mcp.json")
	}
	for _, s := range guidance.Skills(c.cfg, string(c.cfg.Home)) {
		hold("skill "+s.Name, s.Path)
	}
	for _, p := range preset.List(c.cfg).Presets {
		hold("preset "+p.Name, "another preset")
	}
	subscribers, err := subscriber.List(ctx, c.conn, c.cfg.Home)
	if err != nil {
		c.add(Unknown, "name", "the subscribers cannot be listed: %v", err)
	}
	for _, s := range subscribers {
		hold("subscriber "+s.Name, "one of `muyu subscribers`")
	}
	dir := c.cfg.Home.Path("plugins", c.p.Name)
	if _, err := os.Lstat(dir); err == nil && !ours(dir) {
		hold("plugin "+c.p.Name, "the folder "+dir+"; move that elsewhere")
	}
	for _, other := range plugin.List(c.cfg.Home) {
		for _, name := range brings(other) {
			hold(name, "the installed plugin "+other.Name)
		}
	}
	for _, name := range brings(c.old) {
		delete(held, strings.ToLower(name))
	}
	return held
}

func (c *check) names(ctx context.Context) {
	held := c.holders(ctx)
	for _, name := range brings(c.p) {
		if holder, taken := held[strings.ToLower(name)]; taken {
			c.add(NotMet, "name", "%s is taken by %s", name, holder)
		} else {
			c.add(Met, "name", "%s is free", name)
		}
	}
	for _, s := range guidance.SkillsIn(c.p.SkillsDir()) {
		if s.Problem != "" {
			c.add(NotMet, "skill", "%s: %s", s.Name, s.Problem)
		}
	}
	for _, p := range preset.In(c.p.PresetsDir()) {
		if p.Problem != "" {
			c.add(NotMet, "preset", "%s", strings.TrimPrefix(p.Problem, c.p.Root()+string(os.PathSeparator)))
		}
	}
}

func (c *check) ports() {
	own, held := c.cfg.Ports, map[int]string{}
	for _, port := range []int{own.Adapter, own.Agent, own.Bus, own.Runner, own.UI} {
		held[port] = "Muyu"
	}
	for _, other := range plugin.List(c.cfg.Home) {
		for _, port := range other.Ports {
			held[port] = "the plugin " + other.Name
		}
	}
	for _, port := range c.p.Ports {
		switch {
		case slices.Contains(c.old.Ports, port):
			c.add(Met, "port", "%d is its own already", port)
		case held[port] == "" && free(port):
			c.add(Met, "port", "%d is free", port)
		default:
			c.add(NotMet, "port", "%d is taken by %s", port, cmp.Or(held[port], "another program"))
		}
	}
}

func free(port int) bool {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	return err == nil && listener.Close() == nil
}
