package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/services/runner/text"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// A reply ends with the file that takes it past its number of files, or past bytesPerFile times that number.
const defaultFiles, bytesPerFile = 500, 2 << 10

// report is the diffs of one reply.
type report struct {
	files []api.FileDiff
	limit int
	size  int
	more  int
}

func (r *report) full() bool { return len(r.files) >= r.limit || r.size >= r.limit*bytesPerFile }

func (r *report) add(c event.FileChange, before, after *disk.File) {
	if r.full() {
		r.more++
		return
	}
	patch, ok := compare(before, after)
	r.files = append(r.files, api.FileDiff{FileChange: c, Patch: patch.Text, Added: patch.Added, Removed: patch.Removed, Binary: !ok})
	r.size += len(patch.Text)
}

func (r *report) sorted() []api.FileDiff {
	slices.SortFunc(r.files, func(a, b api.FileDiff) int { return byPath(a.FileChange, b.FileChange) })
	return append([]api.FileDiff{}, r.files...)
}

// compare reports false if either file is binary, or has too many lines.
func compare(before, after *disk.File) (text.Patch, bool) {
	var texts [2]string
	for i, f := range [...]*disk.File{before, after} {
		if f != nil {
			var ok bool
			if texts[i], _, ok = text.Decode(f.Content); !ok || text.TooLong(texts[i]) {
				return text.Patch{}, false
			}
		}
	}
	return text.Compare(texts[0], texts[1]), true
}

// stepChange is what one step did to a path.
type stepChange struct {
	step int
	event.FileChange
}

func (r *Recorder) show(ctx context.Context, req api.ChangesRequest) (api.Changes, error) {
	reply := api.Changes{Steps: []api.Step{}}
	w, err := r.enterSession(ctx, req.Session)
	if err != nil {
		return reply, err
	}
	defer r.leave(w)
	var h *history
	w.enqueue().do(func() {
		r.sweep(w)
		h, err = r.settledHistory(w, req.Session)
	})
	if err != nil {
		return reply, err
	}
	files := map[string][]stepChange{}
	for _, s := range h.steps {
		if n := s.Step.Step; n < req.From || req.To > 0 && n > req.To {
			continue
		}
		if reply.Steps = append(reply.Steps, s.summary()); s.Undone && (req.To == 0 || req.From != req.To) {
			continue
		}
		for _, c := range withoutParents(s.changes) {
			if c.Path >= req.Start {
				files[c.Path] = append(files[c.Path], stepChange{s.Step.Step, c})
			}
		}
	}
	out := report{limit: cmp.Or(req.Limit, defaultFiles)}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if out.full() {
			reply.Next = path
			break
		}
		if err := errors.Join(ctx.Err(), r.sum(&out, files[path])); err != nil {
			return reply, err
		}
	}
	reply.Files = out.sorted()
	return reply, nil
}

// sum adds what some steps did to one file together. It takes them out of the
// last version one by one, so that what others did between them does not show.
func (r *Recorder) sum(out *report, changes []stepChange) error {
	last := changes[len(changes)-1]
	var steps []int
	for _, c := range changes {
		steps = append(steps, c.step)
	}
	steps = slices.Compact(steps)
	origins := map[string]int{}
	var start, end *disk.File
	var err error
	for i, c := range slices.Backward(changes) {
		var before, after *disk.File
		if before, after, err = r.store.sides(c.FileChange); err != nil {
			break
		} else if i == len(changes)-1 {
			start, end = after, after
		}
		var conflict error
		if start, conflict = reverse(before, after, start); conflict != nil {
			start = before
		}
		if c.step != steps[0] {
			patch, _ := compare(before, after)
			for _, line := range addedLines(patch.Text) {
				origins[line] = max(origins[line], c.step)
			}
		}
	}
	if errors.Is(err, errExpired) {
		change := event.FileChange{Path: last.Path, Before: changes[0].Before, After: last.After}
		out.files = append(out.files, api.FileDiff{FileChange: change, Expired: true, Steps: steps})
		return nil
	} else if err != nil || start.Equal(end) {
		return err
	}
	out.add(event.FileChange{Path: last.Path, Before: versionOf(start), After: last.After}, start, end)
	diff := &out.files[len(out.files)-1]
	diff.Steps = steps
	for _, line := range addedLines(diff.Patch) {
		diff.Origins = append(diff.Origins, max(origins[line], steps[0]))
	}
	return nil
}

func addedLines(patch string) []string {
	return slices.DeleteFunc(text.Lines(patch), func(line string) bool { return !strings.HasPrefix(line, "+") })
}
