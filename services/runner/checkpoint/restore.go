package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/event"
)

// writers is how many files are restored at once, so that their syncs share the disk's time.
const writers = 8

const ownerWrites = 0o200

// opened returns a read-only folder made writable, and nil for anything else.
func opened(v *event.FileVersion) *event.FileVersion {
	if v == nil || !v.Mode.IsDir() || v.Mode&ownerWrites != 0 {
		return nil
	}
	return &event.FileVersion{Mode: v.Mode | ownerWrites}
}

// makeAll carries out changes that are sorted by path, and returns those that it could not.
func (w *workspace) makeAll(ctx context.Context, changes []event.FileChange, id string) (left []event.Obstacle) {
	var oldFiles, oldFolders, newFolders, newFiles, readOnly []event.FileChange
	for _, c := range changes {
		// A read-only folder that the plan changes is writable until what it holds is in place.
		if open := opened(c.Before); open != nil {
			_ = w.make(event.FileChange{Path: c.Path, Before: c.Before, After: open}, id+c.Path) // its own change reports the cause
		}
		if open := opened(c.After); open != nil {
			readOnly, c.After = append(readOnly, c), open
		}
		switch {
		case c.After == nil && c.Before.Mode.IsDir():
			oldFolders = append(oldFolders, c)
		case c.After == nil:
			oldFiles = append(oldFiles, c)
		case c.After.Mode.IsDir():
			newFolders = append(newFolders, c)
		default:
			newFiles = append(newFiles, c)
		}
	}
	var mu sync.Mutex
	run := func(changes []event.FileChange, atOnce int) {
		var group errgroup.Group
		group.SetLimit(atOnce)
		for _, c := range changes {
			group.Go(func() error {
				if ctx.Err() != nil {
					return nil
				}
				if err := w.make(c, id+c.Path); err != nil {
					mu.Lock()
					defer mu.Unlock()
					left = append(left, event.Obstacle{Path: c.Path, Reason: disk.Cause(err)})
				}
				return nil
			})
		}
		_ = group.Wait()
	}
	// What goes must go before its folder, and what comes must come after it.
	slices.Reverse(oldFolders)
	run(oldFiles, writers)
	run(oldFolders, 1)
	run(newFolders, 1)
	run(newFiles, writers)
	run(readOnly, 1)
	slices.SortFunc(left, func(a, b event.Obstacle) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(left)
}

// make carries out one change, unless that is done already or the path has changed since the plan.
func (w *workspace) make(c event.FileChange, id string) error {
	path := disk.Path(w.folder, c.Path)
	current, err := disk.Load(path)
	if c.After == nil && errors.Is(err, disk.ErrNotFolder) {
		return nil // it has gone, and a file has taken its folder's place
	} else if err != nil {
		return err
	}
	now := versionOf(current)
	switch {
	case equal(now, c.After):
		return nil
	case equal(now, c.Before):
	// These are half way: a folder with a passing mode, or nothing between a file and a folder.
	case now != nil && equal(now, opened(c.Before)):
	case isFolder(current) && c.After != nil && c.After.Mode.IsDir():
	case current == nil && c.Before.Mode.IsDir() != c.After.Mode.IsDir():
	default:
		_ = os.Remove(filepath.Join(filepath.Dir(path), disk.TempName(id)))
		return errors.New("it was changed meanwhile")
	}
	next, err := w.store.load(c.After)
	if err != nil {
		return err
	}
	return disk.Replace(path, current, next, id)
}

func equal(a, b *event.FileVersion) bool { return a == b || a != nil && b != nil && *a == *b }
