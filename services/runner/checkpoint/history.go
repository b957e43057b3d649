package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// step is a call that changed something.
type step struct {
	api.Step
	changes   []event.FileChange // what the call did, in order
	latest    []event.FileChange // what the call, its undo or its redo did last: the next one reverses these
	partial   []event.FileChange // what an undo or redo that could not finish has done so far
	meanwhile []event.FileChange // what changed between calls while its job ran
	flipped   int                // orders the undos
}

// history is a fold over a session's checkpoints and undos.
type history struct {
	steps      []*step            // in order
	unfinished *event.UndoStarted // it is to be resumed
	undos      int
}

func (h *history) apply(payload any) {
	switch p := payload.(type) {
	case *event.CheckpointRecorded:
		h.record(p)
	case *event.UndoStarted:
		if h.unfinished = p; p.Job {
			h.step(p.Step).claim()
		}
	case *event.UndoFinished:
		if s := h.step(p.Step); s != nil && h.unfinished != nil {
			left := map[string]bool{}
			for _, o := range p.Body.Left {
				left[o.Path] = true
			}
			s.partial = append(s.partial, without(h.unfinished.Body.Changes, left)...)
			if p.Complete {
				slices.SortFunc(s.partial, byPath)
				h.undos++
				s.Undone, s.latest, s.partial, s.flipped = !p.Redo, s.partial, nil, h.undos
			}
		}
		h.unfinished = nil
	}
}

// record adds to a step. Only a subagent's or a job's has more than one checkpoint.
func (h *history) record(p *event.CheckpointRecorded) {
	at, known := h.search(p.Step)
	if !known {
		h.steps = slices.Insert(h.steps, at, &step{Step: api.Step{Step: p.Step, Call: p.Call, Tool: p.Tool}})
	}
	s := h.steps[at]
	s.add(p.Body.Changes)
	s.meanwhile, s.Uncertain = append(s.meanwhile, p.Body.Meanwhile...), s.Uncertain || p.Uncertain
	if s.Missed = append(s.Missed, p.Body.Missed...); known {
		slices.SortFunc(s.Missed, func(a, b event.Missed) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Gap, b.Gap)) })
		s.Missed = slices.Compact(s.Missed)
	}
}

func (s *step) add(changes []event.FileChange) {
	if s.Undone && len(changes) > 0 { // its work went on
		s.Undone, s.changes, s.latest = false, nil, nil
	}
	s.changes, s.latest = append(s.changes, changes...), append(s.latest, changes...)
}

// claim counts what changed beside the step's job as the step's own.
func (s *step) claim() {
	if s != nil && len(s.meanwhile) > 0 {
		s.add(s.meanwhile)
		s.meanwhile, s.Uncertain = nil, true
		s.Missed = slices.DeleteFunc(s.Missed, func(m event.Missed) bool { return m.Gap == event.GapJob })
	}
}

// summary is the step as operations show it.
func (s *step) summary() api.Step {
	paths := slices.Sorted(maps.Keys(byFile(withoutParents(s.changes))))
	summary := s.Step
	summary.Files, summary.Paths = len(paths), paths[:min(len(paths), 3)]
	return summary
}

func byFile(changes []event.FileChange) map[string][]event.FileChange {
	files := map[string][]event.FileChange{}
	for _, c := range changes {
		files[c.Path] = append(files[c.Path], c)
	}
	return files
}

func (h *history) search(n int) (int, bool) {
	return slices.BinarySearchFunc(h.steps, n, func(s *step, n int) int { return s.Step.Step - n })
}

func (h *history) step(n int) *step {
	if at, ok := h.search(n); ok {
		return h.steps[at]
	}
	return nil
}

// choose returns the step to undo or redo. With n = 0, it is the last one.
func (h *history) choose(n int, redo bool) (*step, error) {
	s := h.step(n)
	for _, other := range h.steps {
		if n == 0 && other.Undone == redo && other.matters() && (!redo || s == nil || other.flipped > s.flipped) {
			s = other
		}
	}
	switch {
	case s == nil && n == 0 && redo:
		return nil, api.Errorf(api.NotFound, "nothing to redo: no step of this session is undone")
	case s == nil && n == 0:
		return nil, api.Errorf(api.NotFound, "nothing to undo: no step of this session has changes left")
	case s == nil:
		return nil, h.noStep(n)
	case len(s.changes) == 0 && len(s.Missed) > 0:
		return nil, api.Errorf(api.Conflict, "step %d (%s) was not captured: %s; %s", s.Step.Step, s.Tool,
			list(s.Missed, func(m event.Missed) string { return fmt.Sprintf("%s (%s)", m.Path, m.Gap.Explain()) }), h.choices())
	case s.Undone && !redo:
		return nil, api.Errorf(api.Conflict, "step %d is already undone; redo brings it back", n)
	case !s.Undone && redo:
		return nil, api.Errorf(api.Conflict, "step %d is not undone, so there is nothing to redo", n)
	}
	return s, nil
}

// matters is false for a step, such as a build, that "the last step" passes over.
func (s *step) matters() bool {
	return len(s.changes) > 0 || slices.ContainsFunc(s.Missed, func(m event.Missed) bool {
		return m.Gap != event.GapIgnored && m.Gap != event.GapLater && m.Gap != event.GapJob
	})
}

func (h *history) noStep(n int) error {
	return api.Errorf(api.NotFound, "the session has no step %d that changed files; %s", n, h.choices())
}

func (h *history) choices() string {
	var numbers []int
	for _, s := range slices.Backward(h.steps) {
		if len(s.changes) > 0 {
			numbers = append(numbers, s.Step.Step)
		}
	}
	if len(numbers) == 0 {
		return "no step has captured changes"
	}
	return "steps that you can name: " + list(numbers, func(n int) string { return fmt.Sprint(n) })
}

// list joins the first few items for a message.
func list[T any](items []T, show func(T) string) string {
	const most = 20
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, show(item))
	}
	if len(items) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(shown, ", ")
}

func byPath(a, b event.FileChange) int { return strings.Compare(a.Path, b.Path) }

func without(changes []event.FileChange, paths map[string]bool) []event.FileChange {
	return slices.DeleteFunc(slices.Clone(changes), func(c event.FileChange) bool { return paths[c.Path] })
}

// withoutParents leaves out the folders that only came or went with the files in them.
func withoutParents(changes []event.FileChange) []event.FileChange {
	parents := map[string]bool{}
	for _, c := range changes {
		parents[path.Dir(filepath.ToSlash(c.Path))] = true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(c event.FileChange) bool {
		return parents[filepath.ToSlash(c.Path)] && (c.Before == nil || c.After == nil)
	})
}

// fold gives apply the payloads of a session's events of the given types.
func (r *Recorder) fold(ctx context.Context, session, types string, apply func(event.Event, any)) error {
	return eventlog.Each(ctx, r.conn, api.Query{Session: session, Type: types}, false, func(records []eventlog.Record) error {
		for _, record := range records {
			e, payload, err := record.Decode()
			if err != nil {
				return err
			}
			apply(e, payload)
		}
		return nil
	})
}

func (r *Recorder) startOf(ctx context.Context, session string) (start *event.SessionStarted, err error) {
	err = r.fold(ctx, session, event.TypeSessionStarted, func(_ event.Event, payload any) { start = payload.(*event.SessionStarted) })
	if err == nil && (session == "" || start == nil || start.Body.Cwd == "") {
		err = api.Errorf(api.NotFound, "there is no session %s", session)
	}
	return start, err
}

// enterSession is enter for a session's folder.
func (r *Recorder) enterSession(ctx context.Context, session string) (*workspace, error) {
	start, err := r.startOf(ctx, session)
	if err != nil {
		return nil, err
	} else if root := start.Lineage.Root; root != "" {
		return nil, api.Errorf(api.Invalid, "%s is a subagent; its changes are those of a task step of session %s", session, root)
	}
	return r.enter(start.Body.Cwd)
}

// settledHistory first finishes an undo that was cut short. The caller has the turn.
func (r *Recorder) settledHistory(w *workspace, session string) (*history, error) {
	h := &history{}
	if err := r.fold(r.ctx, session, "checkpoint.recorded,undo.*", func(_ event.Event, payload any) { h.apply(payload) }); err != nil {
		return nil, err
	}
	if h.unfinished == nil || h.step(h.unfinished.Step) == nil {
		return h, nil
	}
	finished, err := r.carryOut(w, session, h.step(h.unfinished.Step), *h.unfinished)
	h.apply(&finished)
	return h, err
}
