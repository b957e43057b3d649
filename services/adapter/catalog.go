package adapter

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

// catalog finds models by name.
type catalog struct {
	sources map[string]*source
	stored  storedKeys
	limits  config.Adapter
	chosen  *entry // the default that the user set, if any
}

// entry is a model of a source, by the name that it has there.
type entry struct {
	source *source
	name   string
}

// newCatalog never fails: without a model Muyu still runs, and each request says what is missing.
func newCatalog(cfg config.Config, stored storedKeys) *catalog {
	c := &catalog{sources: map[string]*source{}, stored: stored, limits: cfg.Adapter}
	for name, settings := range cfg.Providers.All() {
		if name == envSource {
			settings.BaseURL = variable(config.BaseURLVariable)
		}
		if settings.BaseURL != "" {
			c.sources[name] = newSource(cfg, name, settings)
		}
	}
	name, env, deepSeek := cmp.Or(variable(config.ModelVariable), cfg.Model), c.sources[envSource], c.sources[config.DeepSeek]
	if env != nil && env.host == deepSeekHost {
		name, env.Models = cmp.Or(name, deepSeekDefault), deepSeek.Models
		if variable(env.KeyEnv) == "" {
			env = deepSeek
		}
	}
	switch path := variable(config.ScriptVariable); {
	case path != "":
		c.chosen = &entry{newScript(path), scriptSource}
	case env != nil: // the name is the server's own, even if it looks like PROVIDER/NAME
		c.chosen = &entry{env, name}
	case name != "":
		e, known := c.find(name)
		if !known && !strings.Contains(name, "/") {
			e = entry{deepSeek, name} // it may be newer than the preset
		} else if !known {
			e = c.unknown(name)
		}
		c.chosen = &e
	}
	return c
}

const deepSeekDefault = "deepseek-flash"

// fallback is the default at this moment: the web chat only for one who has signed in to nothing else.
func (c *catalog) fallback() entry {
	if c.chosen != nil {
		return *c.chosen
	}
	official, web := c.sources[config.DeepSeek], c.sources[config.DeepSeekWeb]
	if _, problem := official.key(c.stored); problem != "" && variable(official.KeyEnv) == "" {
		if _, problem = web.key(c.stored); problem == "" {
			return entry{web, "deepseek-v4-flash"}
		}
	}
	return entry{official, deepSeekDefault}
}

// find takes PROVIDER/NAME, or a NAME that only one provider lists. DeepSeek's API owns its names.
func (c *catalog) find(name string) (entry, bool) {
	if name == "" || c.chosen != nil && name == c.nameOf(*c.chosen) {
		return c.fallback(), true
	}
	prefix, rest, _ := strings.Cut(name, "/")
	if s := c.sources[strings.ToLower(prefix)]; s != nil {
		if _, listed := s.Models[rest]; listed || s.takesAny() && (rest != "" || s.name == "llamacpp") {
			return entry{s, rest}, true
		}
	}
	var found []entry
	for _, s := range c.sources {
		if _, listed := s.Models[name]; listed && s.name == config.DeepSeek {
			return entry{s, name}, true
		} else if listed && s.name != config.DeepSeekWeb {
			found = append(found, entry{s, name})
		}
	}
	if len(found) != 1 {
		return entry{}, false
	}
	return found[0], true
}

// nameOf is the name that find takes back to e.
func (c *catalog) nameOf(e entry) string {
	isChosen := c.chosen != nil && *c.chosen == e
	switch s := e.source.name; {
	case isChosen && (s == envSource || s == scriptSource || s == config.DeepSeek), s == "":
		return cmp.Or(e.name, "default")
	case s == config.DeepSeek && (c.chosen == nil || c.nameOf(*c.chosen) != e.name):
		return e.name
	}
	return strings.TrimSuffix(e.source.name+"/"+e.name, "/")
}

// use readies a model for one request. One that cannot work says why when it is asked.
func (c *catalog) use(choice event.Model) model {
	e, known := c.find(choice.Name)
	if !known {
		e = c.unknown(choice.Name)
	}
	m := c.ready(e)
	if e.source.name != config.DeepSeekWeb {
		m.Protocol = cmp.Or(choice.Protocol, m.Protocol)
	}
	return m
}

func (c *catalog) ready(e entry) model {
	m := model{name: c.nameOf(e), source: e.source}
	var listed bool
	if m.Model, listed = e.source.Models[e.name]; !listed {
		m.Model = config.Model{ID: e.name, Traits: e.source.Traits}
	}
	m.MaxTokens = cmp.Or(m.MaxTokens, c.limits.MaxTokens)
	if e.source.name == config.DeepSeekWeb {
		m.Protocol, m.Images = "text", nil
	}
	var problem missing
	if m.key, problem = e.source.key(c.stored); problem != "" {
		m.Provider = problem
	} else {
		m.Provider = e.source.open()
	}
	return m
}

// entries lists the default, and then the models in the settings.
func (c *catalog) entries() (list []entry, open []string) {
	list = []entry{c.fallback()}
	for _, name := range slices.Sorted(maps.Keys(c.sources)) {
		s := c.sources[name]
		if s.takesAny() {
			open = append(open, name)
		}
		if name == config.DeepSeekWeb {
			if key, _ := s.key(c.stored); key == "" {
				continue
			}
		}
		for _, model := range slices.Sorted(maps.Keys(s.Models)) {
			if e := (entry{s, model}); e != list[0] {
				list = append(list, e)
			}
		}
	}
	return list, open
}

func (c *catalog) notFound(name string) error {
	list, open := c.entries()
	var names []string
	for _, e := range list {
		if e.source.name != "" {
			names = append(names, c.nameOf(e))
		}
	}
	return api.Errorf(api.NotFound, "there is no model named %q; choose one of %s, or PROVIDER/NAME with one of %s",
		name, strings.Join(names, ", "), strings.Join(open, ", "))
}

// unknown stands for a name that a session or the settings still hold.
func (c *catalog) unknown(name string) entry {
	reason := missing(c.notFound(name).Error())
	return entry{&source{open: func() provider.Provider { return reason }}, name}
}

func (c *catalog) describe(_ context.Context, req api.DescribeRequest) (api.ModelInfo, error) {
	e, known := c.find(req.Model)
	if !known {
		return api.ModelInfo{}, c.notFound(req.Model)
	}
	info, own := c.ready(e).info(), config.ProviderDigests()
	info.Default = req.Model == "" || e == c.fallback()
	for name, digest := range req.Variables {
		if own[name] != digest {
			info.Differ = append(info.Differ, name)
		}
	}
	slices.Sort(info.Differ)
	return info, nil
}

func (c *catalog) list(context.Context, api.ListModelsRequest) (api.ModelList, error) {
	entries, open := c.entries()
	list := api.ModelList{Open: open}
	for _, e := range entries {
		list.Models = append(list.Models, c.ready(e).info())
	}
	list.Models[0].Default = true
	return list, nil
}
