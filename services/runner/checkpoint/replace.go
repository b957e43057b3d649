package checkpoint

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Replace is [disk.Replace] as a step that can be undone. It needs no scan,
// so it works for ignored files, in crowded folders and outside the workspace.
func (r *Recorder) Replace(ctx context.Context, call api.Call, path string, old, next *disk.File) error {
	w, err := r.enter(call.Cwd)
	if err != nil {
		return err
	}
	defer r.leave(w)
	w.enqueue().do(func() {
		if err = ctx.Err(); err != nil {
			return
		}
		changes, gap := r.intend(w, call, path, old, next)
		r.touch(w, changes)
		if err = disk.Replace(path, old, next, call.Call); err == nil && gap == "" {
			r.confirm(w, call, changes)
		} else if err == nil {
			var record event.CheckpointRecorded
			record.Body.Missed = []event.Missed{{Path: disk.Name(w.folder, path), Gap: gap}}
			r.publish(w, call, record)
		}
		r.done(writeMarker(call.Call))
	})
	return err
}

// intend stores both versions, and leaves a marker in case the runner dies between the write and its event.
func (r *Recorder) intend(w *workspace, call api.Call, path string, old, next *disk.File) ([]event.FileChange, event.Gap) {
	if w.hidden(path) {
		return nil, event.GapHidden
	}
	change := event.FileChange{Path: disk.Name(w.folder, path)}
	var err error
	if change.Before, err = r.store.keep(old); err != nil {
		return nil, w.failed(err)
	}
	if change.After, err = r.store.keep(next); err != nil {
		return nil, w.failed(err)
	}
	changes := []event.FileChange{change}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		changes = append(changes, event.FileChange{Path: disk.Name(w.folder, dir), After: &event.FileVersion{Mode: fs.ModeDir}})
	}
	slices.Reverse(changes)
	if err = r.hold(call, changes); err == nil {
		err = r.markers.write(writeMarker(call.Call), marker{Call: call, Changes: changes})
	}
	return changes, w.failed(err)
}

// confirm records a write that took place. Only now is it known which modes the system gave to what is new.
func (r *Recorder) confirm(w *workspace, call api.Call, changes []event.FileChange) {
	for _, c := range changes {
		if info, err := os.Lstat(disk.Path(call.Cwd, c.Path)); err == nil && c.Before == nil {
			c.After.Mode |= disk.Mode(info.Mode()) &^ fs.ModeType
		}
	}
	var record event.CheckpointRecorded
	record.Body.Changes = changes
	r.publish(w, call, record)
}
