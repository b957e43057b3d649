package checkpoint

import (
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/walk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/sandbox"
)

// workspace is a folder that calls work in. Its scans, writes and undos take turns; the calls themselves do not.
type workspace struct {
	folder string
	cfg    config.Config
	store  *store
	most   int64 // entries that a scan may find
	policy func() sandbox.Policy

	// These are guarded by the Recorder's lock.
	users int
	used  time.Time

	queue sync.Mutex
	last  <-chan struct{} // closed when the last turn in the queue is over

	// These belong to whoever has the turn.
	index   *index // nil until it is needed
	rules   *walk.Rules
	skips   func(path string) bool // hidden, for paths in the folder
	retry   time.Time              // the folder was crowded, and is left alone until then
	open    []*watch               // the calls between their two scans
	unswept []*watch               // the calls that have ended since the last whole scan
	strays  []event.FileChange     // the silent writes, just found, that no call made
	marked  map[string]bool        // the sessions that have a marker
	tasks   map[string]api.Call    // by subagent; see stepOf
	witness witness
	jobs    []api.Call                    // the calls whose jobs have run since the last scan, the latest last
	written map[string]*event.FileVersion // what tools and undos have left since then
	trouble string                        // why the store last failed
}

func newWorkspace(cfg config.Config, store *store, folder string) *workspace {
	first := make(chan struct{})
	close(first)
	return &workspace{
		folder: folder, cfg: cfg, store: store, most: maxEntries, last: first,
		marked: map[string]bool{}, tasks: map[string]api.Call{}, written: map[string]*event.FileVersion{},
		policy: sync.OnceValue(func() sandbox.Policy { return sandbox.For(cfg, folder) }),
	}
}

// turn is a place in a workspace's queue. Whoever takes one must end it.
type turn struct {
	previous <-chan struct{}
	over     chan struct{}
	shared   sync.Locker
}

func (w *workspace) enqueue() turn {
	w.queue.Lock()
	defer w.queue.Unlock()
	t := turn{w.last, make(chan struct{}), w.store.turns.RLocker()}
	w.last = t.over
	return t
}

// do runs f when the turn comes, and ends the turn.
func (t turn) do(f func()) {
	defer close(t.over)
	<-t.previous
	t.shared.Lock()
	defer t.shared.Unlock()
	f()
}

// hidden reports whether a path must never be captured, whatever the mode.
func (w *workspace) hidden(path string) bool { return w.policy().CanRead(path) != nil }

// prepare loads what a scan needs.
func (w *workspace) prepare() event.Gap {
	if w.index != nil {
		return ""
	}
	if w.hidden(w.folder) {
		return event.GapHidden
	}
	index, err := w.store.loadIndex(w.folder)
	if err != nil {
		return w.failed(err)
	}
	w.witness.forget()
	below := w.policy().Under(w.folder)
	w.index, w.rules = index, walk.Above(w.folder, w.folder)
	w.skips = func(path string) bool { return below.CanRead(path) != nil }
	return ""
}

// save makes the last scan durable. While a call is open the stored index stays
// as it was before that call, which is what a recovery would compare with.
func (w *workspace) save() event.Gap {
	var err error
	if len(w.open) == 0 {
		err = w.store.saveIndex(w.folder, w.index)
	} else if w.index.due {
		err = w.store.commit(nil)
	}
	return w.failed(err)
}

func (w *workspace) failed(err error) event.Gap {
	if err == nil {
		return ""
	}
	w.trouble = disk.Cause(err)
	w.store.suspect(err)
	w.cfg.Log.Warn("checkpoint not stored", "folder", w.folder, "error", err)
	return event.GapStorage
}
