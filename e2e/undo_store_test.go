//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestADamagedCheckpointStoreStartsAnew(t *testing.T) {
	for name, from := range map[string]int{"header": 0, "pages": 4096} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t)
			s.write("f", "1\n")
			s.ok("tool", "shell", `{"command":"echo 2 > f"}`)
			s.awaitGone()
			path := s.home.Path("checkpoints", "runner", "store.db")
			content, err := os.ReadFile(path)
			s.must(err)
			s.must(os.WriteFile(path, append(content[:from], strings.Repeat("?", len(content)-from)...), 0o600))

			wantText(t, s.up().fails("undo"), "no file was changed")
			s.step("echo 3 > f")
			wantText(t, s.ok("undo"), "Undid step 2")
			wantText(t, s.fails("undo"), "has left the checkpoint store")
			wantEqual(t, "the file", s.read("f"), "2\n")
		})
	}
}

// The folder is large enough for scans to enter only where something has happened.
func TestInALargeFolderTheUsersEditStaysTheirs(t *testing.T) {
	s := newStack(t).up()
	for i := range 300 {
		s.write(fmt.Sprintf("p%d/q/f%d", i%10, i), "a\nb\nc\n")
	}
	s.step("true")
	s.ok("diff")
	s.write("p1/q/f1", "mine\nb\nc\n")
	s.write("p2/q/f2", "mine\n")
	s.step("echo more >> p1/q/f1; rm p3/q/f3")
	wantEqual(t, "steps", s.ok("diff", "--steps"), "   2  shell  p1/q/f1 p3/q/f3\n")
	s.ok("undo")
	wantEqual(t, "undone", s.read("p1/q/f1")+s.read("p2/q/f2")+s.read("p3/q/f3"), "mine\nb\nc\nmine\na\nb\nc\n")
}

func TestACommitIsNamed(t *testing.T) {
	s := newStack(t).up()
	s.step("git init -q; touch f; git add f")
	s.step("git status")
	s.step("git -c user.name=t -c user.email=t@example.com commit -qm x")
	wantEqual(t, "caveats", s.muyu("diff").stderr, "Not captured in step 1: .git (ignored)\nNot captured in step 3: .git (ignored)\n")
}

func TestAFolderThatWasMovedIsNotMadeAgain(t *testing.T) {
	s := newStack(t).up()
	s.write("f", "")
	id := s.session(event.Full)
	s.model.play(runs("rm f"))
	s.say(id, "go")
	done, _ := await[event.TurnFinished](s, id, 0)
	s.ok("diff")
	old := s.dir
	s.dir += "-moved"
	s.must(os.Rename(old, s.dir))
	s.model.play(calls("write", object{"path": "new", "content": "x"}))
	s.say(id, "go on")
	await[event.TurnFinished](s, id, done.Seq)
	wantText(t, string(s.model.lastRequest().raw), "it may have been moved")
	wantText(t, s.fails("undo", "--session", id), "move it back")
	_, err := os.Stat(old)
	wantEqual(t, "the old place is empty", os.IsNotExist(err), true)
}
