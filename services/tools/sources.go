package tools

import (
	"context"
	"os"
	"slices"
	"sync"

	"github.com/muyu-harness/muyu/services/tools/mcp"
	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/services/tools/worker"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/plugin"
)

// sources keeps what runs in step with the home's files.
type sources struct {
	ctx  context.Context
	cfg  config.Config
	conn *api.Conn
	env  []string
	pool *keeper.Pool
	set  *source.Set

	mu        sync.Mutex
	servers   map[string]config.Server // as mcp.json was when it could last be read
	following map[following]func()     // each stops one
	swept     bool
}

// following is a subscriber of the plugin whose files are in root.
type following struct{ root, name string }

// serveSources handles the operations on sources. The caller must call run, which returns once ctx has ended and they have stopped.
func serveSources(ctx context.Context, cfg config.Config, conn *api.Conn) (run func() error) {
	s := &sources{ctx: ctx, cfg: cfg, conn: conn, env: cfg.Shell.WithoutSecrets(os.Environ()), set: source.NewSet(ctx, cfg, conn)}
	s.following = map[following]func(){}
	s.pool = keeper.NewPool(event.ProjectID(cfg.Home.Path("tools")), s.env)
	api.ListSources.Handle(conn, func(context.Context, api.None) (api.SourceList, error) {
		problem := s.load()
		return api.SourceList{Sources: s.set.List(), Problem: problem}, nil
	})
	api.SyncSources.Handle(conn, func(ctx context.Context, req api.SyncRequest) (api.SourceList, error) {
		problem := s.load()
		err := s.set.Start(ctx, req.Wait)
		return api.SourceList{Sources: s.set.List(), Problem: problem}, err
	})
	api.ListPlugins.Handle(conn, func(context.Context, api.None) (api.PluginList, error) {
		list := api.PluginList{Plugins: []api.Plugin{}}
		for _, p := range plugin.List(cfg.Home) {
			list.Plugins = append(list.Plugins, p.Summary())
		}
		return list, nil
	})
	return func() error {
		s.load() // sessions from before a restart call their tools with no sync
		s.set.Serve()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.set.Define(nil)
		s.follow(nil)
		s.pool.Close()
		return nil
	}
}

func (s *sources) load() (problem string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return ""
	}
	if servers, err := s.cfg.Servers(); err != nil {
		problem = err.Error()
	} else {
		s.servers = servers
	}
	plugins := plugin.List(s.cfg.Home)
	definitions := s.define(plugins)
	if len(definitions)+len(plugins) > 0 && !s.swept {
		s.swept = true
		s.pool.Sweep()
	}
	s.set.Define(definitions)
	s.follow(plugins)
	return problem
}

func (s *sources) define(plugins []plugin.Installed) (definitions []source.Definition) {
	for name, server := range s.servers {
		// In the workspace, the model could have written what the server loads.
		definitions = append(definitions, mcp.Define(name, server, source.Place{Pool: s.pool, Dir: string(s.cfg.Home), Env: s.env}))
	}
	for _, p := range plugins {
		for name, server := range p.Servers {
			if _, replaced := s.servers[name]; !replaced {
				d := mcp.Define(name, server, s.place(p))
				d.Plugin = p.Name
				definitions = append(definitions, d)
			}
		}
		for name := range p.Workers {
			definitions = append(definitions, worker.Define(p, name, s.place(p)))
		}
	}
	return definitions
}

// follow makes the subscribers that run those of the given plugins.
func (s *sources) follow(plugins []plugin.Installed) {
	for f, stop := range s.following {
		if !slices.ContainsFunc(plugins, func(p plugin.Installed) bool { return p.Root() == f.root }) {
			stop()
			delete(s.following, f)
		}
	}
	for _, p := range plugins {
		for name := range p.Subscribers {
			if f := (following{p.Root(), name}); s.following[f] == nil {
				s.following[f] = worker.Subscribe(s.ctx, s.cfg, s.conn, p, name, s.place(p))
			}
		}
	}
}

func (s *sources) place(p plugin.Installed) source.Place {
	return source.Place{Pool: s.pool, Dir: p.Root(), Env: s.env, Variables: p.Variables()}
}
