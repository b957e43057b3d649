//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestAStepWhoseRunnerWasKilledCanBeUndone(t *testing.T) {
	s := newStack(t).up()
	s.write("a", "1\n")
	s.write("gone", "kept\n")
	s.write("d", "1\n")
	s.model.play(runs("echo first > first"), calls("read", object{"path": "a"}), runs("rm gone; echo 2 > a; sleep 60"))
	s.say(s.session(event.Full), "work")
	eventually(t, "the command has written", func() bool { return s.read("a") == "2\n" })
	s.crash()
	time.Sleep(2100 * time.Millisecond) // the time of death is known only to within two heartbeats
	s.write("d", "mine\n")

	wantText(t, s.ok("undo"), "Undid step 3 (shell)", "uncertain origin", "Not captured in step 3: d (changed after the call had ended)")
	wantEqual(t, "the files", s.read("a")+s.read("gone")+s.read("d")+s.read("first"), "1\nkept\nmine\nfirst\n")
}

func TestNoWriteEscapesUndoThroughAKill(t *testing.T) {
	s := newStack(t).up()
	want := s.snapshot()
	var replies []reply
	for i := range 20 {
		replies = append(replies, calls("write", object{"path": fmt.Sprint("f", i), "content": "x"}))
	}
	s.model.play(replies...)
	session := s.session(event.Full)
	s.say(session, "work")
	for _, name := range []string{"f2", "f10"} {
		eventually(t, name+" is written or given up", func() bool { return s.read(name) != "" || len(s.model.requests()) > 12 })
		s.kill("runner")
	}
	await[event.TurnFinished](s, session, 0)
	for range do(s, api.ShowChanges, api.ChangesRequest{Session: session}).Steps {
		do(s, api.UndoStep, api.UndoRequest{Session: session})
	}
	wantEqual(t, "with every step undone", s.snapshot(), want)
}

func TestAKillBetweenCallsBlamesNoStep(t *testing.T) {
	s := newStack(t).up()
	s.write("d", "1\n")
	s.write("gone", "1\n")
	s.step("true")
	s.ok("diff")
	s.crash()
	s.write("d", "mine\n")
	s.must(os.Remove(s.at("gone")))
	wantText(t, s.fails("undo"), "nothing to undo")
}

func TestACommandThatDiedBeforeItsFirstScanDeletedNothing(t *testing.T) {
	s := newStack(t).up()
	s.write("gone", "1\n")
	s.step("echo 1 > made")
	session := do(s, api.RunTool, api.RunRequest{Tool: "glob", Args: asJSON(object{"pattern": "x"}), Cwd: s.dir}).Session
	do(s, api.ShowChanges, api.ChangesRequest{Session: session})
	s.must(os.Remove(s.at("gone")))
	time.Sleep(50 * time.Millisecond) // a file's time is known only to within a tick
	// This is all that a runner leaves which dies just after its claim.
	request := event.ToolRequested{Call: "late", Tool: "shell"}
	request.Body.Args = asJSON(object{"command": "true"})
	do(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{
		event.New("late", session, request),
		event.New(event.ClaimID("late"), session, event.ToolStarted{Call: "late", Tool: "shell", Worker: "elsewhere", Incarnation: "dead"}),
	}})
	s.crash()
	wantText(t, s.ok("undo"), "Undid step 1 (shell)")
	wantEqual(t, "the files", s.read("gone")+s.read("made"), "")
}

func TestAFolderThatAKilledCommandReplacedComesBack(t *testing.T) {
	s := newStack(t).up()
	s.write("a/deep/lost", "kept\n")
	s.write("b/deep/other", "1\n")
	want := s.snapshot()
	time.Sleep(50 * time.Millisecond) // so that the time of b/deep is from before the command
	s.model.play(runs("rm -r a; mv b a; echo 1 > done; sleep 60"))
	s.say(s.session(event.Full), "work")
	eventually(t, "the command has written", func() bool { return s.read("done") != "" })
	s.crash()
	s.ok("undo")
	wantEqual(t, "after undo", s.snapshot(), want)
}

func TestAnUndoIsFinishedAfterAKill(t *testing.T) {
	s := newStack(t).up()
	for i := range 400 {
		s.write(fmt.Sprintf("tree/%03d", i), fmt.Sprintln(i))
	}
	want := s.snapshot()
	s.step("rm -r tree")
	undo := s.start("undo")
	eventually(t, "the undo has begun", func() bool { return s.read("tree/000") != "" })
	s.kill("runner")
	_, finished := await[event.UndoFinished](s, "", 0)
	undo.wait()
	wantEqual(t, "complete", finished.Complete, true)
	wantEqual(t, "the tree", s.snapshot(), want)
	wantEqual(t, "notices", len(all[event.NoticePosted](s)), 1)
	s.ok("redo")
	wantEqual(t, "redone", strings.Contains(s.snapshot(), "tree"), false)
}
