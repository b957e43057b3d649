package tools

import (
	"context"
	"os"
	"sync"

	"github.com/muyu-harness/muyu/services/tools/mcp"
	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
)

// sources keeps what runs in step with the home's files.
type sources struct {
	ctx  context.Context
	cfg  config.Config
	env  []string
	pool *keeper.Pool
	set  *source.Set

	mu      sync.Mutex
	servers map[string]config.Server // as mcp.json was when it could last be read
	swept   bool
}

// serveSources handles the operations on sources. The caller must call run, which returns once ctx has ended and they have stopped.
func serveSources(ctx context.Context, cfg config.Config, conn *api.Conn) (run func() error) {
	s := &sources{ctx: ctx, cfg: cfg, env: cfg.Shell.WithoutSecrets(os.Environ()), set: source.NewSet(ctx, cfg, conn)}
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
	return func() error {
		s.load() // sessions from before a restart call their tools with no sync
		s.set.Serve()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.set.Define(nil)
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
	var definitions []source.Definition
	for name, server := range s.servers {
		// In the workspace, the model could have written what the server loads.
		definitions = append(definitions, mcp.Define(name, server, mcp.Place{Pool: s.pool, Dir: string(s.cfg.Home), Env: s.env}))
	}
	if len(definitions) > 0 && !s.swept {
		s.swept = true
		s.pool.Sweep()
	}
	s.set.Define(definitions)
	return problem
}
