package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/walk"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	maxEntries  = 100_000
	maxIgnored  = 256 << 10        // an ignored file up to this size is captured, as .env should be
	maxWalkTime = 10 * time.Second // and as long again for reading what is new
)

var (
	errCrowded = errors.New("too many files")
	errLinked  = errors.New("a file that has changed has another name, which may be anywhere")
)

// scan is one look at a workspace.
type scan struct {
	*workspace
	root    *os.Root
	start   time.Time
	listing time.Duration
	count   atomic.Int64
	only    map[string]bool // the folders that may have changed; nil if that is not known

	mu     sync.Mutex
	found  map[string]*entry // what differs from the index, if only in its stamp
	passed map[string]bool   // the folders that it had no need to enter
}

// scan brings the index up to date, and tells the open calls what it replaced.
// If it cannot, it leaves the index as it was and returns why.
func (w *workspace) scan(ctx context.Context) event.Gap {
	s := &scan{workspace: w, start: time.Now(), found: map[string]*entry{}, passed: map[string]bool{}}
	if s.start.Before(w.retry) {
		return event.GapCrowded
	}
	if gap := w.prepare(); gap != "" {
		return gap
	}
	if s.only = w.witness.begin(w.folder, len(w.index.entries)); s.only == nil || len(s.only) > 0 {
		if gap := s.run(ctx); gap != "" {
			return gap
		}
	}
	w.witness.end(s.only == nil, s.listing)
	clear(w.written)
	return ""
}

func (s *scan) run(ctx context.Context) event.Gap {
	w := s.workspace
	var err error
	if s.root, err = os.OpenRoot(w.folder); err == nil {
		defer s.root.Close()
		if err = s.walk(ctx); errors.Is(err, errLinked) {
			s.only = nil
			err = s.walk(ctx)
		}
		s.listing = time.Since(s.start)
	} else {
		w.index.scans++
	}
	switch {
	case errors.Is(err, errCrowded):
		w.retry = time.Now().Add(100 * time.Since(s.start)) // such a folder costs 1% of the time at most
		return event.GapCrowded
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return event.GapUnreadable
	}
	if err := s.capture(ctx); ctx.Err() != nil {
		return event.GapUnreadable
	} else if err != nil {
		return w.failed(err)
	}
	s.apply()
	return ""
}

func (s *scan) walk(ctx context.Context) error {
	s.index.scans++
	s.count.Store(0)
	clear(s.found)
	clear(s.passed)
	err := walk.Walker{
		Rules: s.rules, Hidden: s.skips, Stat: true, Visit: s.visit,
		Unreadable: func(rel string) { s.note(rel, &entry{mode: fs.ModeDir, gap: event.GapUnreadable}) },
	}.Walk(ctx, s.root, s.folder)
	if err == nil && s.count.Load()+s.keepPassed() > s.most {
		return errCrowded
	}
	return err
}

// keepPassed counts as seen all that is in the folders that were not entered.
func (s *scan) keepPassed() (kept int64) {
	if len(s.passed) == 0 {
		return 0
	}
	for name, e := range s.index.entries {
		for end := 0; e.scan != s.index.scans; end++ {
			next := strings.IndexByte(name[end:], '/')
			if end += next; next < 0 {
				break
			} else if s.passed[name[:end]] {
				e.scan, kept = s.index.scans, kept+1
			}
		}
	}
	return kept
}

func (s *scan) visit(e walk.Entry) (enter bool, err error) {
	if n := s.count.Add(1); n > s.most || n%64 == 0 && time.Since(s.start) > maxWalkTime {
		return false, errCrowded
	}
	info, err := e.Info()
	if err != nil {
		return false, nil // it has just gone
	}
	now, old := entry{Stamp: disk.StampOf(info), mode: disk.Mode(info.Mode())}, s.index.entries[e.Rel]
	if !e.IsDir() && disk.HardLinked(info) {
		if s.only != nil && (old == nil || old.Stamp != now.Stamp) {
			return false, errLinked
		}
		s.witness.stir(path.Dir(e.Rel)) // no one is told of a change through its other name
	}
	if old != nil {
		if old.scan = s.index.scans; !e.IsDir() && !old.unsure && old.Stamp == now.Stamp && old.mode == now.mode {
			return false, nil
		}
	}
	switch {
	case e.Versioning():
		if now.gap = event.GapIgnored; e.IsDir() {
			now.Stamp = historyStamp(e)
		}
	case now.mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 || !utf8.ValidString(e.Name()):
		now.gap = event.GapUnreadable
	case (e.IsDir() || now.Size > maxIgnored) && e.Ignored():
		now.gap = event.GapIgnored
	case !e.IsDir() && now.Size > disk.MaxFile:
		now.gap = event.GapLarge
	}
	if !e.IsDir() || !now.same(old) {
		kept := now
		s.note(e.Rel, &kept)
	} else if s.only != nil && !s.only[e.Rel] && now.gap == "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.passed[e.Rel] = true
		return false, nil
	}
	if e.IsDir() {
		s.witness.watch(e.Path, e.Rel)
	}
	return now.gap == "", nil
}

// historyStamp changes when a commit, a checkout or a reset moves HEAD. The folder's own would change with every `git status`.
func historyStamp(repository walk.Entry) disk.Stamp {
	info, err := repository.Parent.Lstat(repository.Name() + "/logs/HEAD")
	if err != nil {
		return disk.Stamp{}
	}
	return disk.StampOf(info)
}

func (s *scan) note(name string, e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found[name] = e
}

// capture stores the files that were found, the smallest first. One scan may
// add a quarter of the store's limit, and one workspace may hold half.
func (s *scan) capture(ctx context.Context) error {
	type file struct {
		path string
		*entry
	}
	var files []file
	for path, e := range s.found {
		if e.gap == "" && !e.mode.IsDir() {
			files = append(files, file{path, e})
		}
	}
	if len(files) == 0 {
		return nil
	}
	room := s.store.limit / 2
	for path, e := range s.index.entries {
		if e.hash != "" && e.scan == s.index.scans && s.found[path] == nil {
			room -= e.Size
		}
	}
	room = min(room, s.store.limit/4)
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.Size, b.Size) })
	for _, f := range files {
		// A file that has not grown is most likely the same, and else takes the place of what it was.
		if old := s.index.entries[f.path]; old == nil || old.hash == "" || f.Size > old.Size {
			if room -= f.Size; room < 0 {
				f.gap = event.GapFull
			}
		}
	}

	var next atomic.Int64
	work := func() error {
		for i := next.Add(1) - 1; i < int64(len(files)) && ctx.Err() == nil; i = next.Add(1) - 1 {
			if err := s.read(files[i].path, files[i].entry); err != nil {
				return err
			}
		}
		return nil
	}
	var others errgroup.Group
	for range min(runtime.GOMAXPROCS(0)-1, len(files)/50) {
		others.Go(work)
	}
	return errors.Join(work(), others.Wait())
}

func (s *scan) read(path string, e *entry) error {
	if e.gap != "" {
		return nil
	} else if time.Since(s.start) > 2*maxWalkTime {
		e.gap = event.GapCrowded
		return nil
	}
	f, err := disk.LoadIn(s.root, path)
	if err != nil || f == nil || f.Mode.Type() != e.mode.Type() {
		e.gap = event.GapUnreadable
		return nil
	}
	// The stamp is older than the content, so a change between the two is seen next time.
	e.hash, e.unsure = disk.Hash(f.Content), s.start.Sub(time.Unix(0, e.Changed)) < e.Tick() && e.Changed < time.Now().Add(time.Minute).UnixNano()
	if old := s.index.entries[path]; old != nil && old.hash == e.hash {
		return nil
	}
	return s.store.put(e.hash, f.Content)
}

func (s *scan) apply() {
	x := s.index
	for path, old := range x.entries {
		if old.scan != x.scans {
			s.found[path] = nil
		}
	}
	silent := s.silent()
	for path, e := range s.found {
		if old := x.entries[path]; !old.same(e) {
			x.due = true
			calls := s.open
			if silent[path] {
				if calls = s.authors(e); len(calls) == 0 && old.gap+e.gap == "" {
					s.strays = append(s.strays, event.FileChange{Path: path, Before: old.version(), After: e.version()})
				}
			}
			for _, c := range calls {
				if _, known := c.before[path]; !known {
					c.before[path] = old
				}
			}
		}
		if x.dirty[path] = true; e == nil {
			delete(x.entries, path)
		} else {
			e.scan, x.entries[path] = x.scans, e
		}
	}
}
