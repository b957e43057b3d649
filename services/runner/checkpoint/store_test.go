package checkpoint

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/tool"
)

func TestAFullStoreIsToldAndStopsAWrite(t *testing.T) {
	dir := tree(t, 1)
	r, call := idleCall(t, dir)
	call()
	if _, err := r.store.db.Exec(`PRAGMA max_page_count = 1`); err != nil { // no more than it has
		t.Fatal(err)
	}
	noise := make([]byte, 1<<20)
	for range 20 {
		_, _ = rand.Read(noise)
		err := r.Replace(t.Context(), api.Call{Call: "c", Cwd: dir}, filepath.Join(dir, "new"), nil, &disk.File{Content: noise})
		if _, absent := os.Stat(filepath.Join(dir, "new")); absent == nil || err == nil || !strings.Contains(disk.Cause(err), "disk is full") {
			t.Fatalf("%v, %v", err, absent)
		}
	}
	if r.store.size > batchSize+2*len(noise) {
		t.Errorf("%d bytes wait in memory", r.store.size)
	}
	if err := os.WriteFile(filepath.Join(dir, "mine"), noise, 0o644); err != nil {
		t.Fatal(err)
	}
	run := r.watch(func(context.Context, api.Call) tool.Result {
		r.cancel() // there is no bus to record the gap on
		return tool.Result{Output: "ran"}
	})
	if got := run(t.Context(), api.Call{Session: "s", Cwd: dir}).Output; !strings.Contains(got, "ran\n[This step cannot be undone") || !strings.Contains(got, "disk is full") {
		t.Errorf("got %q", got)
	}
}

func TestDamagedContentIsRefusedUntilItIsStoredAgain(t *testing.T) {
	r, _ := idleCall(t, "")
	f := &disk.File{Content: []byte("content")}
	for _, damage := range []string{`x'ffffffff0f00'`, `x'0718636f6e74656e54'`} { // 4 GiB; one letter
		v, err := r.store.keep(f)
		if err != nil || r.store.commit(nil) != nil {
			t.Fatal(err)
		}
		if got, err := r.store.load(v); err != nil || !got.Equal(f) {
			t.Fatal(got, err)
		}
		_, _ = r.store.db.Exec(`UPDATE objects SET data = ` + damage)
		if _, err := r.store.load(v); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: %v", damage, err)
		}
	}
}

func TestAnErasureIsToBeRepeatedOnceTheRunnerStops(t *testing.T) {
	r := newRecorder(config.Default(home.Dir(t.TempDir())), nil, noJobs{})
	r.Close()
	if _, err := r.erase(t.Context(), api.SessionRef{Session: "s"}); !api.Is(err, api.Unavailable) {
		t.Error(err)
	}
}
