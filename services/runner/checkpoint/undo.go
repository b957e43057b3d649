package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

func (r *Recorder) undo(ctx context.Context, req api.UndoRequest, redo bool) (reply api.UndoReply, err error) {
	w, err := r.enterSession(ctx, req.Session)
	if err != nil {
		return reply, err
	}
	defer r.leave(w)
	w.enqueue().do(func() {
		if err = ctx.Err(); err == nil {
			reply, err = r.undoInTurn(w, req, redo)
		}
	})
	if err != nil && r.ctx.Err() != nil {
		err = errStopping()
	}
	return reply, err
}

func (r *Recorder) undoInTurn(w *workspace, req api.UndoRequest, redo bool) (reply api.UndoReply, err error) {
	if _, err := os.Stat(w.folder); err != nil { // its files would only seem to have gone
		return reply, api.Errorf(api.Conflict, "the session's folder %s cannot be used: %s; if it was moved, move it back, and if it was deleted, make an empty one",
			w.folder, disk.Cause(err))
	}
	r.sweep(w)
	if req.Job = req.Job && !redo; req.Job {
		r.catchUp(r.ctx, w)
	}
	h, err := r.settledHistory(w, req.Session)
	if err != nil {
		return reply, err
	}
	if req.Job {
		h.step(req.Step).claim()
	}
	s, err := h.choose(req.Step, redo)
	if err != nil {
		return reply, err
	}
	done := map[string]bool{}
	for _, c := range s.partial {
		done[c.Path] = true
	}
	p, err := w.newPlan(without(s.latest, done), !req.DryRun)
	if err != nil {
		return reply, storeFailed(w, err)
	}
	reply = api.UndoReply{Step: s.summary(), Files: p.report.sorted(), More: p.report.more, Conflicts: p.conflicts}
	if req.DryRun {
		return reply, nil
	}
	if len(p.conflicts) > 0 {
		return reply, api.Errorf(api.Conflict, "step %d cannot be %s, and no file was changed. %s. Undo the later change first, or edit by hand",
			s.Step.Step, participle(redo), obstacles(p.conflicts))
	}

	started := event.UndoStarted{Undo: event.NewID(), Step: s.Step.Step, Redo: redo, Job: req.Job}
	started.Body.Changes = p.changes
	if err := errors.Join(
		r.store.hold(req.Session, started.Undo, p.changes),
		r.markers.write(undoMarker(req.Session), marker{Call: api.Call{Session: req.Session, Cwd: w.folder}}),
	); err != nil {
		return reply, storeFailed(w, err)
	}
	if _, err := eventlog.Append(r.ctx, r.conn, event.New(started.Undo, req.Session, started)); err != nil {
		return reply, err
	}
	finished, err := r.carryOut(w, req.Session, s, started)
	if err != nil {
		return reply, err
	}
	r.done(undoMarker(req.Session))
	if !finished.Complete {
		return reply, api.Errorf(api.Conflict, "step %d was only partly %s. %s. Mend that, and run it again for the rest",
			s.Step.Step, participle(redo), obstacles(finished.Body.Left))
	}
	reply.Step.Undone = !redo
	return reply, nil
}

func storeFailed(w *workspace, err error) error {
	w.failed(err)
	return fmt.Errorf("no file was changed, because the checkpoint store %s failed: %s", w.store.path, w.trouble)
}

// carryOut makes the planned changes, and tells the model. It can be repeated from any point.
func (r *Recorder) carryOut(w *workspace, session string, s *step, started event.UndoStarted) (event.UndoFinished, error) {
	finished := event.UndoFinished{Undo: started.Undo, Step: started.Step, Redo: started.Redo}
	r.touch(w, started.Body.Changes)
	finished.Body.Left = w.makeAll(r.ctx, started.Body.Changes, started.Undo)
	if err := r.ctx.Err(); err != nil {
		return finished, err
	}
	finished.Complete = len(finished.Body.Left) == 0
	_, err := eventlog.Append(r.ctx, r.conn,
		event.New(started.Undo+".finished", session, finished),
		event.New(started.Undo+".notice", session, notice(s, started, finished)))
	return finished, err
}

func notice(s *step, started event.UndoStarted, finished event.UndoFinished) event.NoticePosted {
	kind, what := "undo", "The user undid your %s call (call %d of this session). Do not repeat it unless asked."
	if started.Redo {
		kind, what = "redo", "The user restored the changes of your %s call (call %d of this session), which had been undone."
	}
	text := fmt.Sprintf(what, s.Tool, s.Step.Step)
	if len(started.Body.Changes) > 0 {
		text += " Read these again before you change them: " + list(withoutParents(started.Body.Changes), func(c event.FileChange) string {
			if c.After == nil {
				return c.Path + " (now deleted)"
			}
			return c.Path
		}) + "."
	}
	if !finished.Complete {
		text += " These stayed as they were: " + obstacles(finished.Body.Left) + "."
	}
	return event.NoticePosted{Kind: kind, Body: event.Text{Text: text}}
}

func participle(redo bool) string {
	if redo {
		return "redone"
	}
	return "undone"
}

func obstacles(all []event.Obstacle) string {
	return list(all, func(o event.Obstacle) string { return o.Path + ": " + o.Reason })
}
