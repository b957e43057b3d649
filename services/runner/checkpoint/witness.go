package checkpoint

import (
	"path"
	"sync"
	"time"
)

const (
	// witnessFrom is the number of entries below which a whole scan costs too little to spend the user's watches on.
	witnessFrom = 200
	// witnessFor is the longest pause after which a scan relies on the witness. No system tells of a change through
	// a memory map that stays open, or through a hard link that has just been made elsewhere.
	witnessFor = time.Minute
)

// witness knows which folders may have changed since the last scan, where the system can tell, so that a scan enters no others.
type witness struct {
	notifier *notifier // nil if there is none
	began    time.Time
	sure     bool // the last scan succeeded, and all that it did not watch is in stirred

	mu      sync.Mutex
	stirred map[string]bool // by path from the top, and all the folders above them
}

// begin returns the folders that a scan must enter, or nil for all.
func (w *witness) begin(folder string, entries int) map[string]bool {
	if w.notifier == nil && entries >= witnessFrom {
		w.notifier = newNotifier()
	}
	if w.notifier == nil {
		return nil
	}
	sure := w.notifier.drain(w.stir) && w.sure && time.Since(w.began) < witnessFor
	stirred := w.stirred
	w.stirred, w.sure, w.began = map[string]bool{}, false, time.Now()
	// The top is watched first, since another folder may have taken its place.
	if known := w.watch(folder, "."); !sure || !known {
		return nil
	}
	return stirred
}

// end follows a scan that brought the index up to date.
func (w *witness) end() { w.sure = w.notifier != nil }

// forget makes the next scan a whole one.
func (w *witness) forget() { w.sure = false }

// watch must come before a folder is listed. It reports whether that very folder was watched already.
func (w *witness) watch(folder, name string) (known bool) {
	if w.notifier == nil {
		return false
	}
	ok, known := w.notifier.add(folder, name)
	if !ok {
		w.stir(name)
	}
	return known
}

// stir has the next scan enter a folder.
func (w *witness) stir(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; w.stirred != nil && !w.stirred[name]; name = path.Dir(name) {
		w.stirred[name] = true
	}
}

func (w *witness) close() {
	if w.notifier != nil {
		w.notifier.close()
	}
}
