package checkpoint

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/services/runner/disk"
)

func TestAWitnessedScanFindsWhatAWholeOneDoes(t *testing.T) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "60")
	dir := tree(t, witnessFrom)
	r, call := idleCall(t, dir)
	call()
	witnessed := r.workspaces[dir]
	if witnessed.scan(t.Context()); witnessed.witness.stirred == nil || witnessed.witness.stirred["."] {
		t.Skip("this file system cannot be watched")
	}
	name := rapid.Custom(func(t *rapid.T) string {
		return filepath.Join(dir, "top", filepath.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b"}), 1, 3).Draw(t, "parts")...))
	})
	whole, n := newWorkspace(r.cfg, r.store, dir), 0
	defer whole.witness.close()
	rapid.Check(t, func(t *rapid.T) {
		for range 4 {
			for range rapid.IntRange(0, 3).Draw(t, "changes") {
				n++
				path, other := name.Draw(t, "path"), name.Draw(t, "other")
				write := func(path, text string) error { return os.WriteFile(path, []byte(text), 0o644) }
				_ = os.MkdirAll(filepath.Dir(path), 0o755) // many of these fail, which changes nothing
				_ = []func() error{
					func() error { return write(path, fmt.Sprint(n)) },
					func() error { return os.RemoveAll(path) },
					func() error { return os.Rename(other, path) },
					func() error { _, _ = os.RemoveAll(path), os.Rename(other, path); return nil },
					func() error {
						_, _ = os.RemoveAll(path), os.MkdirAll(path+"/a", 0o755)
						return write(path+"/a/b", fmt.Sprint(n))
					},
					func() error { _ = os.Link(other, path); return write(path, fmt.Sprint(n)) },
					func() error { return os.Chmod(path, os.FileMode(0o700+n%8)) },
					func() error { return write(filepath.Dir(path)+"/.gitignore", []string{"", "", "a/"}[n%3]) },
				}[rapid.IntRange(0, 7).Draw(t, "how")]()
			}
			whole.witness.forget()
			witnessed.witness.until = time.Now().Add(time.Hour)
			if gap := witnessed.scan(r.ctx) + whole.scan(r.ctx); gap != "" || len(witnessed.index.entries) != len(whole.index.entries) {
				t.Fatalf("gap %q, %d entries of %d", gap, len(witnessed.index.entries), len(whole.index.entries))
			}
			for path, e := range whole.index.entries {
				if !e.same(witnessed.index.entries[path]) {
					t.Fatalf("%s is %+v, not %+v", path, e, witnessed.index.entries[path])
				}
			}
		}
	})

	if err := os.RemoveAll(dir + "/top"); err != nil {
		t.Fatal(err)
	}
	witnessed.scan(r.ctx)
	scans := witnessed.index.scans
	witnessed.witness.until = time.Now().Add(time.Hour)
	if witnessed.scan(r.ctx); witnessed.index.scans != scans {
		t.Error("a folder in which nothing happened was listed")
	}
}

func TestStepAfterStepDoesNotPutOffAWholeScan(t *testing.T) {
	dir, name := tree(t, witnessFrom), "p0/q0/file0.go"
	r, call := idleCall(t, dir)
	call()
	w, link := r.workspaces[dir], filepath.Join(t.TempDir(), "link")
	if err := errors.Join(os.Link(filepath.Join(dir, name), link), os.WriteFile(link, []byte("mine"), 0o644)); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * longestTrust); w.index.entries[name].hash != disk.Hash([]byte("mine")); time.Sleep(time.Millisecond) {
		if gap := w.scan(t.Context()); gap != "" || time.Now().After(deadline) {
			t.Fatalf("the write was not found; gap %q", gap)
		}
	}
}
