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
		if err := os.WriteFile(path, fmt.Appendf(nil, "package q // %01000d\n", i), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// idleCall returns a watched call that changes nothing, and waits for the scan after it.
// The recorder has no bus, so an event would panic.
func idleCall(t testing.TB, dir string) (*Recorder, func()) {
	r := newRecorder(config.Default(home.Dir(t.TempDir())), nil, func(string, time.Time) bool { return false })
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

// BenchmarkUnchanged is the whole cost of a call that changes nothing: one scan before it, and one after.
func BenchmarkUnchanged(b *testing.B) {
	for _, files := range []int{0, 5, 500, 5000, 50_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			_, call := idleCall(b, tree(b, files))
			start := time.Now()
			call()
			first := time.Since(start)
			for b.Loop() {
				call()
			}
			b.ReportMetric(first.Seconds()*1000, "ms/first")
		})
	}
}
