package checkpoint

import (
	"path"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// No system tells of a write through a memory map that stays open, or through a hard link newly made outside
// the workspace. A scan that relies on the witness passes over such a silent write, and a later one finds it. So it
// is not the work of whichever call is open then: the file's change time says whose it is.

// silent picks, of what a scan has found, the files that were written in place with no word from the witness.
func (s *scan) silent() map[string]bool {
	if !s.witness.relied {
		return nil
	}
	heard, silent := map[int64]bool{}, map[string]bool{}
	for name, e := range s.found {
		if e != nil && s.witness.heard[name] { // by any of its names
			heard[e.Inode] = true
		}
	}
	for name, e := range s.found {
		old := s.index.entries[name]
		if e != nil && old != nil && e.mode.IsRegular() && e.Inode == old.Inode && !heard[e.Inode] && !s.witness.unwatched[path.Dir(name)] {
			silent[name] = true
		}
	}
	return silent
}

// authors returns the calls that a silent write counts for.
func (w *workspace) authors(e *entry) []*watch {
	var calls []*watch
	for _, c := range w.unswept {
		if c.begunBy(e.Stamp) && !time.Unix(0, e.Changed).After(c.end) {
			calls = append(calls, c)
		}
	}
	open := slices.DeleteFunc(slices.Clone(w.open), func(c *watch) bool { return !c.begunBy(e.Stamp) })
	if len(calls) == 0 {
		return open
	}
	if len(calls) > 1 || slices.ContainsFunc(open, func(c *watch) bool { return !c.start.IsZero() }) {
		calls[0].uncertain = true
	}
	return calls[:1]
}

// recordSilent follows a scan, and adds the silent writes that it found to the steps that made them.
func (r *Recorder) recordSilent(w *workspace) {
	for _, c := range w.unswept {
		if len(c.before) == 0 {
			continue
		}
		record := event.CheckpointRecorded{Uncertain: c.uncertain || r.jobs.JobsRanSince(w.folder, c.start)}
		record.Body.Changes, _, record.Body.Missed = c.changes(w)
		if gap := w.failed(r.hold(c.call, record.Body.Changes)); gap != "" {
			record.Body.Changes, record.Body.Missed = nil, append(record.Body.Missed, missed(record.Body.Changes, gap)...)
		}
		clear(c.before)
		r.publish(w, c.call, event.NewID(), record)
	}
	slices.SortFunc(w.strays, byPath)
	r.recordMeanwhile(w, w.strays)
	if w.strays = nil; !w.witness.relied {
		w.unswept = nil
	}
}

// sweep finds the silent writes of the calls that have ended, if there can be any left. The caller has the turn.
func (r *Recorder) sweep(w *workspace) {
	if len(w.unswept) > 0 {
		w.witness.forget()
		r.catchUp(r.ctx, w)
		w.unswept = nil // also if the folder can no longer be scanned
	}
}
