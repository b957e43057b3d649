package checkpoint

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

// heartbeat is how often a long call shows that its runner is still alive.
const heartbeat = time.Second

// watch is a call whose changes are found by scanning.
type watch struct {
	call       api.Call
	start, end time.Time
	gap        event.Gap         // why nothing can be captured
	before     map[string]*entry // what the paths that have changed held at its start
	uncertain  bool              // guarded by the Recorder's lock while it is open
	// These are for a call that an earlier runner left.
	recovered, killed bool
}

type runFunc = func(context.Context, api.Call) tool.Result

func (r *Recorder) watch(run runFunc) runFunc {
	return func(ctx context.Context, call api.Call) tool.Result {
		w, err := r.enter(call.Cwd)
		if err != nil {
			return tool.Fail("cancelled", "%v", err)
		}
		defer r.beat(call.Session)()
		c, trouble := r.begin(ctx, w, call)
		if trouble != "" && r.mend() {
			w.enqueue().do(func() { r.close(w, c) })
			c, trouble = r.begin(ctx, w, call)
		}
		if ctx.Err() != nil {
			w.enqueue().do(func() { r.close(w, c) })
			r.leave(w)
			return tool.Fail("cancelled", "The call was cancelled before it ran.")
		}
		// The turn is taken before the result leaves, so that whatever comes next waits for the scan.
		defer func() {
			c.end = time.Now()
			r.later(w, func() {
				r.followJob(w, call)
				r.finish(w, c)
			})
		}()
		result := run(ctx, call)
		if trouble != "" {
			result.Output = strings.TrimSuffix(result.Output, "\n") + "\n[This step cannot be undone, because the checkpoint store failed: " + trouble + ". Tell the user.]"
		}
		return result
	}
}

// beat keeps a session's marker fresh until stop is called, so that a later runner can tell when this one died.
func (r *Recorder) beat(session string) (stop func()) {
	var stopped atomic.Bool
	var again func()
	again = func() {
		if !stopped.Load() {
			r.markers.touch(callsMarker(session))
			time.AfterFunc(heartbeat, again)
		}
	}
	first := time.AfterFunc(heartbeat, again)
	return func() {
		stopped.Store(true)
		first.Stop()
	}
}

// begin takes in what the user has changed, so that it is neither blamed on the call nor lost to it. If the store fails, it says why.
func (r *Recorder) begin(ctx context.Context, w *workspace, call api.Call) (c *watch, trouble string) {
	c = &watch{call: call, before: map[string]*entry{}}
	w.enqueue().do(func() {
		if c.gap = r.catchUp(ctx, w); c.gap == event.GapStorage {
			trouble = w.trouble
		}
		if !w.marked[call.Session] {
			err := r.markers.write(callsMarker(call.Session), marker{Call: call})
			w.marked[call.Session] = w.failed(err) == ""
		}
		c.start = time.Now()
		r.open(w, c)
	})
	return c, trouble
}

func (r *Recorder) open(w *workspace, c *watch) {
	w.open = append(w.open, c)
	r.mu.Lock()
	defer r.mu.Unlock()
	c.uncertain = r.disturb(w.folder) || c.recovered
	r.watches[c] = true
}

func (r *Recorder) close(w *workspace, c *watch) {
	w.open = slices.DeleteFunc(w.open, func(o *watch) bool { return o == c })
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.watches, c)
}

// finish records a call's changes. The index is saved last: until then a recovery would find them again.
func (r *Recorder) finish(w *workspace, c *watch) {
	if c.gap == "" {
		c.gap = w.scan(r.ctx)
	}
	r.close(w, c)
	var record event.CheckpointRecorded
	var later []event.FileChange
	if c.gap == "" {
		r.recordSilent(w)
		record.Body.Changes, later, record.Body.Missed = c.changes(w)
		r.guardNewRepositories(w, c)
	}
	if len(w.jobs) == 0 {
		record.Body.Missed = append(record.Body.Missed, missed(later, event.GapLater)...)
	}
	if len(record.Body.Changes) > 0 {
		record.Uncertain = c.uncertain || r.jobs.JobsRanSince(w.folder, c.start)
		c.gap = w.failed(r.hold(c.call, record.Body.Changes))
	}
	if c.gap != "" {
		record.Body.Changes, record.Body.Missed = nil, []event.Missed{{Path: ".", Gap: c.gap}}
	}
	if len(record.Body.Changes)+len(record.Body.Missed) > 0 && r.ctx.Err() == nil {
		r.publish(w, c.call, event.CheckpointID(c.call.Call), record)
	}
	if c.gap == "" && r.ctx.Err() == nil {
		r.recordMeanwhile(w, later)
		w.save()
		if w.witness.relied {
			c.call.Args, c.before, w.unswept = nil, map[string]*entry{}, append(w.unswept, c)
		}
	}
}

// missed names changes that a step does not include.
func missed(changes []event.FileChange, gap event.Gap) (names []event.Missed) {
	for _, c := range withoutParents(changes) {
		names = append(names, event.Missed{Path: c.Path, Gap: gap})
	}
	return names
}

// changes compares what the call started with and the index. Those that came after its end are apart.
func (c *watch) changes(w *workspace) (changes, later []event.FileChange, missed []event.Missed) {
	now := time.Now()
	for _, name := range slices.Sorted(maps.Keys(c.before)) {
		before, after := c.before[name], w.index.entries[name]
		if before.same(after) || c.belowGap(w, name) {
			continue
		}
		early, late := c.timing(w, name, after, now)
		switch gap := max(before.missing(), after.missing()); {
		case early, late && (after == nil || after.mode.IsDir() || c.recovered && !c.killed):
		case late && gap == "":
			later = append(later, event.FileChange{Path: name, Before: before.version(), After: after.version()})
		case late:
			missed = append(missed, event.Missed{Path: name, Gap: event.GapLater})
		case gap != "":
			missed = append(missed, event.Missed{Path: name, Gap: gap})
		default:
			changes = append(changes, event.FileChange{Path: name, Before: before.version(), After: after.version()})
		}
	}
	return changes, later, missed
}

// belowGap reports whether a folder above the path was not looked into, before or after.
// Files that only left or entered the scan, as when .gitignore changes, were not deleted or created.
func (c *watch) belowGap(w *workspace, name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		for _, e := range [...]*entry{c.before[dir], w.index.entries[dir]} {
			if e.missing() != "" && e.mode.IsDir() {
				return true
			}
		}
	}
	return false
}
