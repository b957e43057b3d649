package checkpoint

import (
	"path"
	"sync"
	"time"
)

const (
	// witnessFrom is the number of entries below which a whole scan costs too little to spend the user's watches on.
	witnessFrom = 200
	// After a whole scan, others rely on the witness for trustTimes as long as its listing took, and at most for
	// longestTrust. So a silent write is soon taken in, before a command can build on it, for 1% of the time.
	trustTimes, longestTrust = 100, time.Minute
)

// witness knows which folders may have changed since the last scan, where the system can tell, so that a scan enters no others.
type witness struct {
	notifier *notifier       // nil if there is none
	until    time.Time       // when a whole scan is due
	sure     bool            // the last scan succeeded, and all that it did not watch is in stirred
	relied   bool            // the last scan that succeeded was not a whole one
	heard    map[string]bool // the paths that it was told had changed when this scan began

	mu        sync.Mutex
	stirred   map[string]bool // by path from the top, and all the folders above them
	unwatched map[string]bool // the folders that this scan could not watch
}

// begin returns the folders that a scan must enter, or nil for all.
func (w *witness) begin(folder string, entries int) map[string]bool {
	if w.notifier == nil && entries >= witnessFrom {
		w.notifier = newNotifier()
	}
	if w.notifier == nil {
		return nil
	}
	w.heard = map[string]bool{}
	sure := w.notifier.drain(w) && w.sure && time.Now().Before(w.until)
	stirred := w.stirred
	w.stirred, w.unwatched, w.sure = map[string]bool{}, map[string]bool{}, false
	// The top is watched first, since another folder may have taken its place.
	if known := w.watch(folder, "."); !sure || !known {
		return nil
	}
	return stirred
}

// end follows a scan that brought the index up to date, and took so long to list its folders.
func (w *witness) end(whole bool, listing time.Duration) {
	if w.sure, w.relied, w.heard = w.notifier != nil, !whole, nil; whole {
		w.until = time.Now().Add(min(trustTimes*listing, longestTrust))
	}
}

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
		w.mu.Lock()
		defer w.mu.Unlock()
		w.unwatched[name] = true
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
