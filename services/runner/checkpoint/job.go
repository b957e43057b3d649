package checkpoint

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// What changes between calls while a job runs is the job's work or the user's, and no file says
// which. So it is stored for the step that started the job, but is undone only when that is asked for.

// Jobs tells of the commands that go on after their calls.
type Jobs interface {
	// JobsRanSince reports whether one has been alive in, above or below the folder since t.
	JobsRanSince(folder string, t time.Time) bool
	// JobOf returns a channel that is closed at the end of a call's job, or nil if it left none.
	JobOf(call string) <-chan struct{}
}

// followJob keeps the workspace in memory while the call's job runs, and scans at its end. The caller has the turn.
func (r *Recorder) followJob(w *workspace, call api.Call) {
	ended := r.jobs.JobOf(call.Call)
	if ended == nil {
		return
	} else if _, err := r.enter(w.folder); err != nil {
		return
	}
	call.Args = nil
	w.jobs = append(w.jobs, call)
	go func() {
		defer r.leave(w)
		select {
		case <-ended:
		case <-r.closing:
		}
		w.enqueue().do(func() {
			if at := slices.IndexFunc(w.jobs, func(job api.Call) bool { return job.Call == call.Call }); at >= 0 {
				w.jobs = append(slices.Delete(w.jobs, at, at+1), call) // what is found now is likeliest to be its last work
				r.catchUp(r.ctx, w)
				w.jobs = w.jobs[:len(w.jobs)-1]
			}
		})
	}()
}

// catchUp scans and saves, outside any call.
func (r *Recorder) catchUp(ctx context.Context, w *workspace) event.Gap {
	between, written := &watch{before: map[string]*entry{}}, maps.Clone(w.written)
	if len(w.jobs) > 0 && len(w.open) == 0 && w.index != nil && w.index.stored {
		w.open = []*watch{between}
	}
	gap := w.scan(ctx)
	w.open, between.end = slices.DeleteFunc(w.open, func(c *watch) bool { return c == between }), time.Now()
	if gap != "" {
		return gap
	}
	r.recordSilent(w)
	changes, _, _ := between.changes(w)
	for i, c := range changes {
		if left, ours := written[c.Path]; ours {
			changes[i].Before = left
		}
	}
	r.recordMeanwhile(w, slices.DeleteFunc(changes, func(c event.FileChange) bool { return equal(c.Before, c.After) }))
	return w.save()
}

func (r *Recorder) recordMeanwhile(w *workspace, changes []event.FileChange) {
	if len(w.jobs) == 0 || len(changes) == 0 {
		return
	}
	job := w.jobs[len(w.jobs)-1]
	var record event.CheckpointRecorded
	record.Body.Meanwhile, record.Body.Missed = changes, missed(changes, event.GapJob)
	if gap := w.failed(r.hold(job, changes)); gap != "" {
		record.Body.Meanwhile, record.Body.Missed = nil, missed(changes, gap)
	}
	r.publish(w, job, event.NewID(), record)
}
