package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// recover takes the first turn in each workspace where an earlier runner left work.
func (r *Recorder) recover(ctx context.Context) error {
	left := r.markers.list()
	if len(left) == 0 {
		return nil
	}
	head, err := api.ReadHead.Insist(ctx, r.conn, api.None{})
	if err != nil {
		return err
	}
	for folder, notes := range left {
		w, _ := r.enter(folder) // nothing can be closing yet
		r.later(w, func() {
			if err := r.recoverIn(w, notes, head.Seq); err != nil {
				r.cfg.Log.Warn("checkpoints not recovered", "folder", folder, "error", err)
			}
			for _, note := range notes {
				r.done(note.name)
			}
		})
	}
	return nil
}

func (r *Recorder) recoverIn(w *workspace, notes []marker, head int64) error {
	var calls []*watch
	for _, note := range notes {
		switch filepath.Ext(note.name) {
		case writeKind:
			r.recoverWrite(w, note)
		case callsKind:
			found, err := r.lastCalls(note, notes, head)
			if err != nil {
				return err
			}
			calls = append(calls, found...)
		}
	}
	for _, c := range calls {
		if c.gap = w.prepare(); c.gap == "" && !w.index.stored {
			c.gap = event.GapCrowded // or else its first scan would have been stored
		}
		r.open(w, c)
	}
	for _, c := range calls {
		r.finish(w, c)
	}
	for _, note := range notes {
		if filepath.Ext(note.name) == undoKind {
			if _, err := r.settledHistory(w, note.Call.Session); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Recorder) recoverWrite(w *workspace, note marker) {
	change := note.Changes[len(note.Changes)-1]
	path := disk.Path(note.Call.Cwd, change.Path)
	_ = os.Remove(filepath.Join(filepath.Dir(path), disk.TempName(note.Call.Call)))
	if f, _ := disk.Load(path); f != nil && disk.Hash(f.Content) == change.After.Hash {
		r.confirm(w, note.Call, note.Changes)
		return
	}
	for _, folder := range slices.Backward(note.Changes[:len(note.Changes)-1]) {
		_ = syscall.Rmdir(disk.Path(note.Call.Cwd, folder.Path)) // it may not have been made, or be in use by now
	}
}

// lastCalls returns the session's calls that may have changes with no checkpoint: those that
// the runner died in, and the last that it finished, whose scan may not have been done.
func (r *Recorder) lastCalls(note marker, all []marker, head int64) ([]*watch, error) {
	var calls []*watch
	steps := numbering{}
	err := r.fold(r.ctx, note.Call.Session, "model.replied,tool.*,checkpoint.recorded", func(e event.Event, payload any) {
		steps.apply(payload)
		switch p := payload.(type) {
		case *event.ToolStarted:
			guest := slices.ContainsFunc(all, func(m marker) bool { return m.name == guestMarker(p.Call) })
			// A claim from after the head is this runner's own.
			if (r.watched[p.Tool] || guest) && steps[p.Call].Step >= note.Call.Step && e.Seq <= head {
				c := &watch{call: note.Call, start: e.Time, before: map[string]*entry{}, recovered: true, killed: true}
				c.call.Call, c.call.Tool, c.call.Step = p.Call, p.Tool, steps[p.Call].Step
				if c.end = note.touched; c.end.Before(e.Time) {
					c.end = e.Time
				}
				c.end = c.end.Add(2 * heartbeat)
				calls = append(calls, c)
			}
		case *event.ToolFinished:
			if at := indexOfCall(calls, p.Call); at >= 0 && p.Outcome != event.Unknown {
				last := calls[at]
				last.killed, last.end = false, e.Time.Add(time.Millisecond) // the log rounds down
				calls = slices.DeleteFunc(calls, func(c *watch) bool { return !c.killed && c.end.Before(last.start) })
			}
		case *event.CheckpointRecorded:
			calls = slices.DeleteFunc(calls, func(c *watch) bool { return c.call.Call == p.Call })
		}
	})
	return calls, err
}

func indexOfCall(calls []*watch, call string) int {
	return slices.IndexFunc(calls, func(c *watch) bool { return c.call.Call == call })
}
