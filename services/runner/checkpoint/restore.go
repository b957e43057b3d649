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

// makeAll carries out changes that are sorted by path, and returns those that it could not.
func (w *workspace) makeAll(ctx context.Context, changes []event.FileChange, id string) (left []event.Obstacle) {
	var oldFiles, oldFolders, newFolders, newFiles []event.FileChange
	for _, c := range changes {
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
	slices.SortFunc(left, func(a, b event.Obstacle) int { return strings.Compare(a.Path, b.Path) })
	return left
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
	// These two are half way: a folder with its first mode, or nothing between a file and a folder.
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
