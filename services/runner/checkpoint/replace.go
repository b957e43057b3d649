package checkpoint

import (
	"context"
	"fmt"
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
	try := func() { err = r.replace(ctx, w, call, path, old, next) }
	if w.enqueue().do(try); err != nil && r.mend() {
		w.enqueue().do(try)
	}
	return err
}

func (r *Recorder) replace(ctx context.Context, w *workspace, call api.Call, path string, old, next *disk.File) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer r.done(writeMarker(call.Call))
	changes, gap := r.intend(w, call, path, old, next)
	if gap == event.GapStorage {
		return fmt.Errorf("nothing was written, because it could not have been undone; the checkpoint store in %s failed (%s)", filepath.Dir(r.store.path), w.trouble)
	}
	r.touch(w, changes)
	err := disk.Replace(path, old, next, call.Call)
	switch {
	case err != nil:
		for _, c := range changes {
			delete(w.written, c.Path)
		}
	case gap == "":
		r.confirm(w, call, changes)
	default:
		var record event.CheckpointRecorded
		record.Body.Missed = []event.Missed{{Path: disk.Name(w.folder, path), Gap: gap}}
		r.publish(w, call, event.CheckpointID(call.Call), record)
	}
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
	r.publish(w, call, event.CheckpointID(call.Call), record)
}
