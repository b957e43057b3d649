// Package checkpoint records what each call changes in its workspace, and reverses it on request.
//
// The log says what changed, by hash; the store has the content. A command is
// watched by scanning the workspace before and after it, and whatever changes
// between calls is the user's. The file tools report their own changes.
package checkpoint

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const (
	idleTime = 5 * time.Minute // after which a workspace's index leaves memory
	lastWord = 2 * time.Second // for work in hand, once the runner is stopping; the next one does the rest
)

// Recorder keeps the checkpoints of all workspaces.
type Recorder struct {
	cfg     config.Config
	conn    *api.Conn
	store   *store
	markers markers
	jobs    Jobs
	watched map[string]bool // tools, by name

	ctx     context.Context // outlives calls and requests
	cancel  context.CancelFunc
	closing chan struct{}
	running sync.WaitGroup

	mu         sync.Mutex
	workspaces map[string]*workspace
	watches    map[*watch]bool  // the open calls of all workspaces
	guests     map[string]guest // by call
}

func newRecorder(cfg config.Config, conn *api.Conn, jobs Jobs) *Recorder {
	folder := cfg.Home.Path("checkpoints", api.Instance("runner", cfg.Name))
	r := &Recorder{
		cfg: cfg, conn: conn, jobs: jobs, watched: map[string]bool{}, closing: make(chan struct{}),
		store:      &store{path: filepath.Join(folder, "store.db"), limit: cfg.Undo.StoreMB << 20},
		markers:    markers(filepath.Join(folder, "pending")),
		workspaces: map[string]*workspace{}, watches: map[*watch]bool{}, guests: map[string]guest{},
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Start serves the operations on changes, and returns the tools with those that may change files watched.
func Start(ctx context.Context, cfg config.Config, conn *api.Conn, tools []tool.Tool, jobs Jobs) (*Recorder, []tool.Tool, error) {
	r := newRecorder(cfg, conn, jobs)
	var watched []tool.Tool
	for _, t := range tools {
		if t.Effect.Changes() {
			r.watched[t.Name], t.Run = true, r.watch(t.Run)
		}
		watched = append(watched, t)
	}
	if err := r.recover(ctx); err != nil {
		r.cancel()
		return nil, nil, err
	}
	r.running.Go(r.unloadIdle)
	api.ShowChanges.Handle(conn, r.show)
	api.UndoStep.Handle(conn, func(ctx context.Context, req api.UndoRequest) (api.UndoReply, error) { return r.undo(ctx, req, false) })
	api.RedoStep.Handle(conn, func(ctx context.Context, req api.UndoRequest) (api.UndoReply, error) { return r.undo(ctx, req, true) })
	api.BeginChanges.Handle(conn, r.beginGuest)
	api.EndChanges.Handle(conn, r.endGuest)
	api.EraseCheckpoints.Handle(conn, r.erase)
	return r, watched, nil
}

// Close finishes the work in hand. The tools must have stopped.
func (r *Recorder) Close() {
	r.mu.Lock()
	close(r.closing)
	r.mu.Unlock()
	defer time.AfterFunc(lastWord, r.cancel).Stop()
	r.running.Wait()
	r.settle()
	r.unload(time.Now())
	r.cancel()
	r.store.close()
}

// admit counts one more piece of work in r.running, unless the runner is stopping. The caller holds r.mu.
func (r *Recorder) admit() error {
	select {
	case <-r.closing:
		return errStopping()
	default:
		r.running.Add(1)
		return nil
	}
}

func errStopping() error { return api.Errorf(api.Unavailable, "the runner is stopping; try again") }

// enter returns a folder's workspace, which the caller must leave.
func (r *Recorder) enter(folder string) (*workspace, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.admit(); err != nil {
		return nil, err
	}
	w := r.workspaces[folder]
	if w == nil {
		w = newWorkspace(r.cfg, r.store, folder)
		r.workspaces[folder] = w
	}
	w.users++
	return w, nil
}

// leave must be called outside any turn.
func (r *Recorder) leave(w *workspace) {
	defer r.running.Done()
	if r.ctx.Err() == nil {
		r.mend()
		r.tidy()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	w.users, w.used = w.users-1, time.Now()
}

// later takes a turn now, does the work in the background, and then leaves.
func (r *Recorder) later(w *workspace, work func()) {
	t := w.enqueue()
	go func() {
		defer r.leave(w)
		t.do(work)
	}()
}

func (r *Recorder) unloadIdle() {
	ticker := time.NewTicker(idleTime / 5)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			r.settle()
			r.unload(now.Add(-idleTime))
		case <-r.closing:
			return
		}
	}
}

// settle finishes recording the calls that have ended, and lets go of them: a folder may be in use for ever, as a schedule's is.
func (r *Recorder) settle() {
	for _, w := range r.loaded() {
		w.enqueue().do(func() {
			r.sweep(w)
			for session := range w.marked {
				if !slices.ContainsFunc(w.open, func(c *watch) bool { return c.call.Session == session }) {
					r.done(callsMarker(session))
					delete(w.marked, session)
				}
			}
			if clear(w.tasks); len(w.jobs) == 0 {
				clear(w.written)
			}
		})
	}
}

// unload forgets the workspaces that nobody has used since then. They must have been settled.
func (r *Recorder) unload(since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for folder, w := range r.workspaces {
		if w.users == 0 && !w.used.After(since) {
			w.witness.close()
			delete(r.workspaces, folder)
		}
	}
}

// disturb marks the open calls whose folders overlap path as of uncertain origin, and reports whether there were any.
// The caller holds r.mu.
func (r *Recorder) disturb(path string) (found bool) {
	for c := range r.watches {
		if disk.Within(c.call.Cwd, path) || disk.Within(path, c.call.Cwd) {
			c.uncertain, found = true, true
		}
	}
	return found
}

// touch notes changes that Muyu is about to make itself. The caller has the turn.
func (r *Recorder) touch(w *workspace, changes []event.FileChange) {
	for _, c := range changes {
		w.written[c.Path] = c.After
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.disturb(w.folder)
}
