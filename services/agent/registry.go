package agent

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// announceWait is how long a request waits for the built-in workers.
const announceWait = 15 * time.Second

// registry knows which tools the workers offer.
type registry struct {
	conn    *api.Conn
	builtIn map[string]chan struct{} // closed once that worker has announced

	mu     sync.Mutex
	offers map[string]api.Announcement // by worker
}

func newRegistry(conn *api.Conn) *registry {
	r := &registry{
		conn: conn, offers: map[string]api.Announcement{},
		builtIn: map[string]chan struct{}{"runner": make(chan struct{}), "tools": make(chan struct{})},
	}
	api.AnnounceWorker.Handle(conn, r.announce)
	conn.Publish(&nats.Msg{Subject: api.RollCallSubject})
	return r
}

func (r *registry) announce(_ context.Context, offer api.Announcement) (api.None, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name := range r.builtIn {
		for _, t := range offer.Tools {
			taken := slices.ContainsFunc(slices.Concat(r.offers[name].Tools, session.Tools()), func(own event.ToolSpec) bool { return own.Name == t.Name })
			if service, _, _ := strings.Cut(offer.Worker, "-"); taken && r.builtIn[service] == nil {
				return api.None{}, api.Errorf(api.Conflict, "%s is a built-in tool; choose another name", t.Name)
			}
		}
	}
	if _, known := r.offers[offer.Worker]; !known && r.builtIn[offer.Worker] != nil {
		close(r.builtIn[offer.Worker])
	}
	r.offers[offer.Worker] = offer
	return api.None{}, nil
}

// tools lists, by name, the tools of one runner and of the other workers that are alive.
func (r *registry) tools(ctx context.Context, runner string) ([]event.ToolSpec, error) {
	if err := r.gather(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, announceWait)
	defer cancel()
	r.mu.Lock()
	offers := maps.Clone(r.offers)
	r.mu.Unlock()
	tools := session.Tools()
	if _, known := offers[api.Instance("runner", runner)]; !known {
		return nil, api.Errorf(api.NotFound, "there is no runner %q; start it with `muyu serve runner --name NAME`", runner)
	}
	for name, offer := range offers {
		if (name == "runner" || offer.Runner != "") && offer.Runner != runner {
			continue
		}
		if r.builtIn[name] == nil {
			if _, err := api.CheckWorker.At(name).Try(ctx, r.conn, api.Check{}); api.Is(err, api.Absent) {
				continue
			}
		}
		tools = append(tools, offer.Tools...)
	}
	slices.SortStableFunc(tools, func(a, b event.ToolSpec) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b event.ToolSpec) bool { return a.Name == b.Name }), nil
}

func (r *registry) awaitBuiltIn(ctx context.Context) error {
	patience, cancel := context.WithTimeout(ctx, announceWait)
	defer cancel()
	for name, announced := range r.builtIn {
		select {
		case <-announced:
		case <-patience.Done():
			return api.Errorf(api.Unavailable, "the %s process has not announced its tools; see `muyu status`", name)
		}
	}
	return nil
}

// isBuiltIn answers without starting an MCP server, or waiting for one.
func (r *registry) isBuiltIn(ctx context.Context, tool string) (bool, error) {
	err := r.awaitBuiltIn(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(slices.Concat(r.offers["runner"].Tools, r.offers["tools"].Tools), func(t event.ToolSpec) bool { return t.Name == tool }), err
}

// gather waits for the built-in workers, and then for the MCP servers and plugins to be as the home's files say.
func (r *registry) gather(ctx context.Context) error {
	if err := r.awaitBuiltIn(ctx); err != nil {
		return err
	}
	// While the tools process is down, the other workers' tools still work.
	if sources, _ := api.SyncSources.Call(ctx, r.conn, api.SyncRequest{}); sources.Problem != "" {
		return api.Errorf(api.Invalid, "%s", sources.Problem)
	}
	return nil
}

// address says where a call goes, for a session that is tied to the given runner.
func (r *registry) address(tool, runner string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	// Until the stack's own runner has announced, any tool may be a runner's, and must not run on the wrong host.
	own, known := r.offers["runner"]
	if !known || slices.ContainsFunc(own.Tools, func(t event.ToolSpec) bool { return t.Name == tool }) {
		return api.ToolAt(tool, runner)
	}
	return tool
}
