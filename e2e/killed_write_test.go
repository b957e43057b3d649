package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

// The moment is too short to aim a kill at, so this leaves what the runner would have.
func TestAWriteKilledBeforeItsRenameLeavesNoFolder(t *testing.T) {
	s := newStack(t)
	s.write("new/mine", "saved since\n")
	s.must(os.Mkdir(filepath.Join(s.dir, "new", "deep"), 0o755))
	folder, pending := &event.FileVersion{Mode: os.ModeDir}, s.home.Path("checkpoints", "runner", "pending")
	s.must(os.MkdirAll(pending, 0o700))
	s.must(os.WriteFile(filepath.Join(pending, "c.write"), event.JSON(object{
		"call":    object{"session": "s", "call": "c", "cwd": s.dir},
		"changes": []event.FileChange{{Path: "new", After: folder}, {Path: "new/deep", After: folder}, {Path: "new/deep/file", After: &event.FileVersion{Hash: "1"}}},
	}), 0o600))
	s.up()
	eventually(t, "the empty folder is gone", func() bool {
		_, err := os.Stat(filepath.Join(s.dir, "new", "deep"))
		return os.IsNotExist(err)
	})
	wantEqual(t, "the user's file", s.read("new/mine"), "saved since\n")
}
