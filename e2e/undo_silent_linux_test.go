package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// watchedStack has a workspace so large that its scans rely on inotify, which tells of no
// write through a memory map that stays open or through a hard link outside it.
func watchedStack(t *testing.T) *stack {
	s := newStack(t)
	for i := range 3000 {
		s.write(fmt.Sprintf("many/%d/%d", i/5, i), "")
	}
	for _, name := range []string{"a/mapped", "a/linked", "b/linked"} {
		s.write(name, "old\n")
	}
	return s
}

// aTick lets the file system's coarse clock tell what comes next from what went before.
func aTick() { time.Sleep(30 * time.Millisecond) }

func TestAUsersSilentWriteIsNotACommands(t *testing.T) {
	s := watchedStack(t).up()
	file, err := os.OpenFile(s.at("a/mapped"), os.O_RDWR, 0)
	s.must(err)
	defer file.Close()
	mapped, err := syscall.Mmap(int(file.Fd()), 0, 4, syscall.PROT_WRITE, syscall.MAP_SHARED)
	s.must(err)
	defer func() { s.must(syscall.Munmap(mapped)) }()
	s.step("true")
	s.step("true")
	s.ok("diff")

	copy(mapped, "new")
	s.must(os.Link(s.at("a/linked"), s.at("../link")))
	s.write("../link", "new\n")
	aTick()
	s.step("echo x > a/made")
	wantEqual(t, "steps", s.ok("diff", "--steps"), "   3  shell  a/made\n")
	s.ok("undo")
	wantEqual(t, "the user's writes", s.read("a/mapped")+s.read("a/linked"), "new\nnew\n")
}

func TestACommandsSilentWriteIsUndone(t *testing.T) {
	s := watchedStack(t).up()
	s.step("true")
	silently := func(name, link string) {
		aTick()
		s.step(fmt.Sprintf("sleep 0.03; ln %s ../%s; echo new > ../%[2]s", name, link))
	}
	silently("a/linked", "first")
	aTick()
	s.step("echo x > a/made")
	silently("b/linked", "second")
	s.down()
	wantEqual(t, "steps", s.ok("diff", "--steps"), "   2  shell  a/linked\n   3  shell  a/made\n   4  shell  b/linked\n")

	s.up().step("true")
	silently("a/mapped", "third")
	wantText(t, s.ok("undo"), "changed a/mapped")
	s.ok("undo")
	s.ok("undo", "--step", "2")
	wantEqual(t, "undone", s.read("a/mapped")+s.read("a/linked")+s.read("b/linked"), strings.Repeat("old\n", 3))
	wantEqual(t, "checkpoints", len(all[event.CheckpointRecorded](s)), 4)
}
