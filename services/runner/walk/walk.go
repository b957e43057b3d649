// Package walk visits a tree on all cores, and knows what its ignore files say.
// It never follows a link. Glob, grep and checkpoints all use it.
package walk

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/runner/disk"
)

// alone is how many entries are visited before other cores are woken.
const alone = 200

// Entry is a file, folder or link. It is good only during its visit.
type Entry struct {
	fs.DirEntry
	Path   string   // absolute
	Rel    string   // from the top, with slashes
	Parent *os.Root // the folder that holds it
	rules  *Rules
}

// Ignored reports whether an ignore rule covers the entry.
func (e Entry) Ignored() bool {
	return e.Versioning() || e.rules.ignores(e.Path, e.Name(), e.IsDir())
}

// Versioning reports whether the entry belongs to a version control system.
func (e Entry) Versioning() bool {
	return slices.Contains([]string{".git", ".hg", ".svn", ".jj"}, e.Name())
}

// Walker says how to visit a tree. Its functions are called from several goroutines at once.
type Walker struct {
	Rules  *Rules                 // see Above
	Hidden func(path string) bool // entries that are passed over in silence
	Stat   bool                   // Visit wants each entry's Info, which is cheaper to get in bulk
	// Visit sees ignored entries too. For a folder, it says whether to go in. An error ends the walk.
	Visit func(Entry) (enter bool, err error)
	// Unreadable is told of each folder below the top that could not be listed.
	Unreadable func(rel string)
}

type run struct {
	Walker
	ctx   context.Context
	group *errgroup.Group
	top   int
	seen  atomic.Int64
}

// Walk visits all below top, in no fixed order.
func (w Walker) Walk(ctx context.Context, top *os.Root, path string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	entries, err := w.list(top, path)
	if err != nil {
		return err
	}
	r := &run{Walker: w, top: len(withSeparator(path))}
	r.group, r.ctx = errgroup.WithContext(ctx)
	r.group.SetLimit(runtime.GOMAXPROCS(0))
	if err = r.folder(top, path, entries, w.Rules); err != nil {
		stop(err)
	}
	if others := r.group.Wait(); err == nil {
		return others
	}
	return err
}

func (r *run) folder(root *os.Root, path string, entries []fs.DirEntry, rules *Rules) error {
	rules = rules.read(root, path, func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	})
	shared := r.seen.Add(int64(len(entries))) > alone
	prefix := withSeparator(path)
	for _, found := range entries {
		if r.ctx.Err() != nil {
			return context.Cause(r.ctx)
		}
		e := Entry{DirEntry: found, Path: prefix + found.Name(), Parent: root, rules: rules}
		e.Rel = filepath.ToSlash(e.Path[r.top:])
		if disk.IsTemp(e.Name()) || r.Hidden(e.Path) {
			continue
		}
		enter, err := r.Visit(e)
		if err == nil && enter && e.IsDir() {
			err = r.descend(e, shared)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) descend(e Entry, shared bool) error {
	// "name/." cannot open a pipe that has just taken the folder's place, which would block.
	root, err := e.Parent.OpenRoot(e.Name() + "/.")
	if err != nil {
		r.Unreadable(e.Rel)
		return nil
	}
	visit := func() error {
		defer root.Close()
		entries, err := r.list(root, e.Path)
		if err != nil {
			r.Unreadable(e.Rel)
			return nil
		}
		return r.folder(root, e.Path, entries, e.rules)
	}
	if shared && r.group.TryGo(visit) {
		return nil
	}
	return visit()
}

func (w Walker) list(root *os.Root, path string) ([]fs.DirEntry, error) {
	var f *os.File
	var err error
	if w.Stat { // a folder opened through a Root stats every entry that it lists
		f, err = root.OpenFile(".", disk.ReadFlags, 0)
	} else {
		f, err = disk.Reopen(root, path)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if w.Stat {
		return disk.ListStamped(f)
	}
	return f.ReadDir(-1)
}

func withSeparator(dir string) string {
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
}
