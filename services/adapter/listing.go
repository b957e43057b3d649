package adapter

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/openai"
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// entries lists the default model and then the others, and names the providers that take any.
func (c *catalog) entries() (list []entry, open []string) {
	sources, signIns := c.sources(), c.signIns()
	list = []entry{c.standard()}
	add := func(e entry) {
		if !slices.Contains(list, e) {
			list = append(list, e)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		s := sources[name]
		if s.takesAny() {
			open = append(open, name)
		}
		if i := slices.IndexFunc(signIns, func(e entry) bool { return e.source == s }); i >= 0 {
			add(signIns[i])
		} else if name == config.DeepSeekWeb {
			continue
		}
		for _, model := range slices.Sorted(maps.Keys(s.Models)) {
			add(entry{s, model})
		}
	}
	return list, open
}

func (c *catalog) notFound(name string) error {
	list, open := c.entries()
	var names []string
	for _, e := range list {
		if e.source != nil {
			names = append(names, c.nameOf(e))
		}
	}
	return api.Errorf(api.NotFound, "there is no model named %.200q; choose one of %s, or any model of a provider, as in %s/NAME",
		name, strings.Join(names, ", "), strings.Join(open, "/NAME, "))
}

func (c *catalog) describe(_ context.Context, req api.DescribeRequest) (api.ModelInfo, error) {
	e := c.find(req.Model)
	if e.source == nil && req.Model != "" {
		return api.ModelInfo{}, c.notFound(req.Model)
	}
	info, own := c.info(e), config.ProviderDigests()
	for name, digest := range req.Variables {
		if own[name] != digest {
			info.Differ = append(info.Differ, name)
		}
	}
	slices.Sort(info.Differ)
	return info, nil
}

func (c *catalog) info(e entry) api.ModelInfo {
	info := c.ready(e).info()
	info.Default = e == c.standard()
	return info
}

func (c *catalog) list(ctx context.Context, req api.ListModelsRequest) (_ api.ModelList, err error) {
	entries, open := c.entries()
	if req.Provider != "" {
		if entries, err = c.offered(ctx, strings.ToLower(req.Provider)); err != nil {
			return api.ModelList{}, err
		}
	}
	list := api.ModelList{Models: []api.ModelInfo{}, Open: open}
	for _, e := range entries {
		list.Models = append(list.Models, c.info(e))
	}
	return list, nil
}

// offered asks a provider's server for its models, if it is one that takes any.
func (c *catalog) offered(ctx context.Context, name string) (list []entry, err error) {
	sources := c.sources()
	s := sources[name]
	if s == nil {
		return nil, api.Errorf(api.NotFound, "there is no provider named %.200q; choose one of %s", name, strings.Join(slices.Sorted(maps.Keys(sources)), ", "))
	}
	ids := slices.Sorted(maps.Keys(s.Models))
	if s.takesAny() {
		m, r := c.ready(entry{source: s}), provider.Result{}
		if client, usable := m.Provider.(*openai.Client); !usable {
			return nil, api.Errorf(api.Conflict, "%s", m.info().Problem)
		} else if ids, r = client.Models(ctx, m.key); r.Outcome != provider.OK {
			return nil, api.Errorf(api.Conflict, "%s", m.explain(r).message)
		}
	}
	for _, id := range ids {
		list = append(list, entry{s, id})
	}
	return list, nil
}
