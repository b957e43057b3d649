package source

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/tool"
)

// Set is all the sources.
type Set struct {
	ctx   context.Context
	cfg   config.Config
	conn  *api.Conn
	shelf *tool.Shelf

	mu      sync.Mutex
	sources []*source // nil until there has been one
}

// NewSet returns an empty set, whose sources stop when ctx ends. The caller must call Serve.
func NewSet(ctx context.Context, cfg config.Config, conn *api.Conn) *Set {
	return &Set{ctx: ctx, cfg: cfg, conn: conn, shelf: tool.NewShelf(ctx, conn, cfg.Log, api.Announcement{Worker: "sources"})}
}

// Serve returns once the set's context has ended and its calls have stopped.
func (s *Set) Serve() {
	if err := s.shelf.Serve(); err != nil { // the built-in tools must not go down with these
		s.cfg.Log.Error("the tools of servers and plugins were refused", "error", err)
	}
	<-s.ctx.Done()
}

func (s *Set) all() []*source {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sources
}

// Define replaces the sources, and returns once those that changed or left have stopped. Calls to it must not overlap.
func (s *Set) Define(definitions []Definition) {
	left := slices.Clone(s.all())
	kept := []*source{}
	var fresh []Definition
	for _, d := range definitions {
		if i := slices.IndexFunc(left, func(old *source) bool { return old.Name == d.Name && old.Key == d.Key }); i >= 0 {
			kept, left = append(kept, left[i]), slices.Delete(left, i, i+1)
		} else {
			fresh = append(fresh, d)
		}
	}
	if len(left)+len(fresh) == 0 {
		return
	}
	var stopping sync.WaitGroup
	for _, old := range left {
		stopping.Go(old.stop)
	}
	stopping.Wait() // a successor may need the same port
	for _, d := range fresh {
		kept = append(kept, s.add(d))
	}
	slices.SortStableFunc(kept, func(a, b *source) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Plugin, b.Plugin))
	})
	s.mu.Lock()
	s.sources = kept
	s.mu.Unlock()
	s.restock()
}

func (s *Set) add(d Definition) *source {
	added := &source{
		Definition: d, set: s, stop: func() {}, wake: make(chan struct{}, 1), probe: make(chan struct{}, 1), changed: make(chan struct{}, 1),
		first: newOpening(), state: api.SourceDisabled,
	}
	added.next, added.tools = added.first, added.recall()
	if d.Open != nil {
		ctx, cancel := context.WithCancel(s.ctx)
		var running sync.WaitGroup
		added.state, added.stop = api.SourceIdle, func() {
			cancel()
			running.Wait()
		}
		running.Go(func() { added.supervise(ctx) })
	}
	return added
}

func (s *Set) restock() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var tools []tool.Tool
	for _, source := range s.sources {
		offered, _ := source.offer()
		for _, t := range offered {
			tools = append(tools, s.undoable(t))
		}
	}
	s.shelf.Stock(tools)
}

// Start starts the idle sources, and returns once the agent has their tools.
// It waits briefly for those whose tools are unknown, or with patience for the first start of all.
func (s *Set) Start(ctx context.Context, patience bool) error {
	sources := s.all()
	if sources == nil {
		return nil
	}
	for _, source := range sources {
		source.want()
	}
	for _, source := range sources {
		source.mu.Lock()
		known, wanted := source.tools != nil, source.wanted
		source.mu.Unlock()
		if source.Open == nil || known && !patience {
			continue
		}
		var late <-chan time.Time
		if !patience {
			late = time.After(time.Until(wanted.Add(time.Duration(s.cfg.MCP.StartWait) * time.Second)))
		}
		select {
		case <-source.first.resolved:
		case <-late:
		case <-ctx.Done():
		}
	}
	s.restock() // tools that were just learnt may not be on the shelf yet
	return s.shelf.Announce()
}

// List reports on each source.
func (s *Set) List() []api.Source {
	list := []api.Source{}
	for _, source := range s.all() {
		_, status := source.offer()
		list = append(list, status)
	}
	return list
}
