package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/tool"
)

func tree(t testing.TB, files int) string {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	for i := range files {
		path := filepath.Join(dir, fmt.Sprintf("p%d/q%d/file%d.go", i/500, i/20, i))
		if i%20 == 0 {
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
		}
		if err := os.WriteFile(path, fmt.Appendf(nil, "package q // %0100d\n", i), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type noJobs struct{}

func (noJobs) JobsRanSince(string, time.Time) bool { return false }
func (noJobs) JobOf(string) <-chan struct{}        { return nil }

// idleCall returns a watched call that changes nothing, and waits for the scan after it.
// The recorder has no bus, so an event would panic.
func idleCall(t testing.TB, dir string) (*Recorder, func()) {
	r := newRecorder(config.Default(home.Dir(t.TempDir())), nil, noJobs{})
	t.Cleanup(r.Close)
	run := r.watch(func(context.Context, api.Call) tool.Result { return tool.Result{} })
	return r, func() {
		run(t.Context(), api.Call{Session: "s", Cwd: dir})
		r.running.Wait()
	}
}

func TestACallThatChangesNothingWritesNothing(t *testing.T) {
	r, call := idleCall(t, tree(t, 30))
	call()
	files := func() (state string) {
		for _, path := range []string{r.store.path, r.store.path + "-wal", r.markers.path(callsMarker("s"))} {
			content, err := os.ReadFile(path)
			state += fmt.Sprint(string(content), err)
		}
		return state
	}
	before := files()
	call()
	if files() != before {
		t.Error("the store or the marker changed")
	}
}

func TestAFolderInUseKeepsNothingOfSessionsThatHaveGone(t *testing.T) {
	dir := tree(t, 1)
	r, call := idleCall(t, dir)
	call()
	w := r.workspaces[dir]
	busy, _ := r.begin(t.Context(), w, api.Call{Session: "busy", Cwd: dir})
	defer r.close(w, busy)
	w.tasks["subagent"] = api.Call{}
	r.touch(w, []event.FileChange{{Path: "written"}})
	r.settle()
	left := r.markers.list()[dir]
	if len(left) != 1 || left[0].Call.Session != "busy" || len(w.marked) != 1 || len(w.tasks)+len(w.written) > 0 {
		t.Errorf("markers %v, of %v; tasks %v; written %v", left, w.marked, w.tasks, w.written)
	}
}

func TestAChangeWithinOneTickOfTheClockIsFound(t *testing.T) {
	dir := tree(t, 1)
	r, call := idleCall(t, dir)
	call()
	w, name := r.workspaces[dir], "p0/q0/file0.go"
	// As if the file had been read just after a change, and had changed again with the same stamp.
	e, hash := w.index.entries[name], w.index.entries[name].hash
	e.unsure, e.hash = true, "older"
	if gap := w.scan(t.Context()); gap != "" || w.index.entries[name].hash != hash {
		t.Errorf("gap %q, entry %+v", gap, w.index.entries[name])
	}
}

func TestACrowdedFolderIsGivenUpBeforeAnythingIsStored(t *testing.T) {
	r, _ := idleCall(t, "")
	w := newWorkspace(r.cfg, r.store, tree(t, 300))
	w.most = 250
	if gap := w.scan(t.Context()); gap != event.GapCrowded || len(w.index.entries)+len(r.store.waiting) > 0 || w.retry.IsZero() {
		t.Errorf("gap %q with %d entries", gap, len(w.index.entries))
	}
}

// BenchmarkTargetCheckpoint is a whole scan of an unchanged workspace, as after a pause.
// "ms/step" is what a command otherwise waits for, both scans together, with a model that answers at once.
func BenchmarkTargetCheckpoint(b *testing.B) {
	for scale, files := range []int{50_000, 500_000} {
		b.Run([]string{"runner/1x", "runner/10x"}[scale], func(b *testing.B) {
			dir := tree(b, files)
			r, call := idleCall(b, dir)
			w := newWorkspace(r.cfg, r.store, dir)
			r.workspaces[dir], w.most = w, 2*int64(files) // ten times is past the limit, where nothing would be scanned
			call()
			var step time.Duration
			for b.Loop() {
				w.witness.forget()
				if gap := w.scan(b.Context()); gap != "" {
					b.Fatal(gap)
				}
				start := time.Now()
				call()
				step += time.Since(start)
			}
			b.ReportMetric((b.Elapsed()-step).Seconds()*1000/float64(b.N), "ms")
			b.ReportMetric(step.Seconds()*1000/float64(b.N), "ms/step")
		})
	}
}
