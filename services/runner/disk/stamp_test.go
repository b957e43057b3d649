package disk

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAChangeThatKeepsSizeAndTimeChangesTheStamp(t *testing.T) {
	dir, old := t.TempDir(), time.Unix(1e9, 0)
	rewrite := func() Stamp {
		path := filepath.Join(dir, "木鱼")
		folder, err := os.Open(dir)
		if err = errors.Join(err, os.WriteFile(path, []byte("x"), 0o644), os.Chtimes(path, old, old)); err != nil {
			t.Fatal(err)
		}
		defer folder.Close()
		entries, err := ListStamped(folder)
		if err != nil || len(entries) != 1 {
			t.Fatal(entries, err)
		}
		info, _ := entries[0].Info()
		return StampOf(info)
	}
	for first, deadline := rewrite(), time.Now().Add(20*time.Second); rewrite() == first; { // until the file system's clock ticks
		if time.Now().After(deadline) {
			t.Fatalf("the stamp stays %+v", first)
		}
	}
}
