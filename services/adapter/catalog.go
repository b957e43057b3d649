package adapter

import (
	"cmp"
	"maps"
	"strings"
	"sync"

	"github.com/muyu-harness/muyu/services/adapter/deepseekweb"
	"github.com/muyu-harness/muyu/services/adapter/secrets"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
)

const deepSeekDefault = "deepseek-flash"

// catalog finds models by name, among the providers in the settings and those that the user has signed in to.
type catalog struct {
	cfg     config.Config
	store   *secrets.Store
	account *deepseekweb.Account
	named   string // the default, if the user has named one
	fixed   entry  // the default, if the environment names a server or a script

	configured map[string]*source
	mu         sync.Mutex
	signedIn   map[string]*source // the others, kept for their connections
}

// entry is a model of a source, by the name that it has there.
type entry struct {
	source *source
	name   string
}

// followCatalog gives the catalog of the settings of the moment.
func followCatalog(cfg config.Config, store *secrets.Store) func() *catalog {
	account := deepseekweb.NewAccount(cfg)
	return config.Derive(cfg,
		func(now config.Config) any { return [...]any{now.Model, now.Providers, now.Adapter} },
		func(now config.Config) *catalog { return newCatalog(now, store, account) })
}

// newCatalog never fails: without a model Muyu still runs, and each request says what is missing.
func newCatalog(cfg config.Config, store *secrets.Store, account *deepseekweb.Account) *catalog {
	c := &catalog{
		cfg: cfg, store: store, account: account, named: cmp.Or(variable(config.ModelVariable), strings.TrimSpace(cfg.Model)),
		configured: map[string]*source{}, signedIn: map[string]*source{},
	}
	for name, settings := range cfg.Providers.All() {
		if name == envSource {
			settings.BaseURL = variable(config.BaseURLVariable)
		}
		if settings.BaseURL != "" {
			c.configured[name] = c.newSource(name, settings)
		}
	}
	switch path, env := variable(config.ScriptVariable), c.configured[envSource]; {
	case path != "":
		c.fixed = entry{newScript(path), scriptSource}
	case env == nil:
	case env.host != deepSeekHost: // the name is the server's own, even if it looks like PROVIDER/NAME
		c.fixed = entry{env, c.named}
	case variable(env.KeyEnv) != "":
		env.Models = c.configured[config.DeepSeek].Models
		c.fixed = entry{env, cmp.Or(c.named, deepSeekDefault)}
	default:
		c.fixed = entry{c.configured[config.DeepSeek], cmp.Or(c.named, deepSeekDefault)}
	}
	return c
}

// sources are the providers at this moment.
func (c *catalog) sources() map[string]*source {
	all := maps.Clone(c.configured)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range c.store.Entries() {
		if all[e.Provider] != nil {
			continue
		}
		if s := c.signedIn[e.Provider]; s == nil || s.BaseURL != e.BaseURL {
			c.signedIn[e.Provider] = c.newSource(e.Provider, config.Provider{BaseURL: e.BaseURL})
		}
		all[e.Provider] = c.signedIn[e.Provider]
	}
	return all
}

// standard is the default model at this moment. It has no source if the user has named one that does not exist.
func (c *catalog) standard() entry {
	deepSeek := c.configured[config.DeepSeek]
	if c.fixed.source != nil {
		return c.fixed
	}
	if c.named != "" {
		e := c.listed(c.named)
		if e.source == nil && !strings.Contains(c.named, "/") {
			e.source = deepSeek // it may be newer than the preset
		}
		return e
	}
	if signIns := c.signIns(); len(signIns) > 0 && variable(deepSeek.KeyEnv) == "" {
		return signIns[0]
	}
	return entry{deepSeek, deepSeekDefault}
}

// signIns has the model of each, the newest first.
func (c *catalog) signIns() (list []entry) {
	stored, sources := c.store.Entries(), c.sources()
	for _, e := range stored {
		if s := sources[e.Provider]; s != nil {
			list = append(list, entry{s, e.Model})
		}
	}
	return list
}

// find gives an entry with no source for a name that is unknown.
func (c *catalog) find(name string) entry {
	if e := c.standard(); name == "" || name == c.nameOf(e) {
		return e
	}
	return c.listed(name)
}

// listed takes PROVIDER/NAME, or a NAME that only one provider lists. DeepSeek's API owns its names.
func (c *catalog) listed(name string) entry {
	for _, e := range c.signIns() {
		if c.nameOf(e) == name {
			return e
		}
	}
	sources := c.sources()
	prefix, rest, _ := strings.Cut(name, "/")
	if s := sources[strings.ToLower(prefix)]; s != nil {
		// llama.cpp serves one model, whatever it is called.
		if _, listed := s.Models[rest]; listed || s.takesAny() && (rest != "" || s.name == "llamacpp") {
			return entry{s, rest}
		}
	}
	var found []entry
	for _, s := range sources {
		if _, listed := s.Models[name]; listed && s.name == config.DeepSeek {
			return entry{s, name}
		} else if listed && s.name != config.DeepSeekWeb {
			found = append(found, entry{s, name})
		}
	}
	if len(found) != 1 {
		return entry{name: name}
	}
	return found[0]
}

// nameOf is the name that find takes back to e.
func (c *catalog) nameOf(e entry) string {
	if e.source == nil || e == c.fixed || e.source.name == config.DeepSeek && e.name != c.fixed.name {
		return cmp.Or(e.name, "default")
	}
	return strings.TrimSuffix(e.source.name+"/"+e.name, "/")
}

// use readies a model for one request. One that cannot work says why when it is asked.
func (c *catalog) use(choice event.Model) model {
	m := c.ready(c.find(choice.Name))
	if m.source.name != config.DeepSeekWeb {
		m.Protocol = cmp.Or(choice.Protocol, m.Protocol)
	}
	return m
}

func (c *catalog) ready(e entry) model {
	m := model{name: c.nameOf(e), source: e.source}
	if e.source == nil {
		m.source = unusable(c.notFound(e.name))
	}
	var listed bool
	if m.Model, listed = m.source.Models[e.name]; !listed {
		m.Model = config.Model{ID: e.name, Traits: config.Traits{}.Or(m.source.Traits)}
	}
	m.MaxTokens = cmp.Or(m.MaxTokens, c.cfg.Adapter.MaxTokens)
	if m.source.name == config.DeepSeekWeb {
		m.Protocol, m.Images = "text", new(false)
	}
	var problem missing
	if m.key, problem = m.source.key(c.store); problem != "" {
		m.Provider = problem
	} else {
		m.Provider = m.source.open()
	}
	return m
}

// webChat is the one that requests use, so that signing in waits its turn among them.
func (c *catalog) webChat() *deepseekweb.Chat {
	return c.configured[config.DeepSeekWeb].open().(*deepseekweb.Chat)
}
