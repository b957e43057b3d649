//go:build unix

package e2e

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// step runs a command that must succeed.
func (s *stack) step(command string) {
	s.t.Helper()
	s.use(event.OK, "shell", object{"command": command})
}

// snapshot describes every path of the workspace.
func (s *stack) snapshot() string {
	var out strings.Builder
	s.must(filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		name, _ := filepath.Rel(s.dir, path)
		content, notLink := os.Readlink(path)
		if notLink != nil {
			content = s.read(name)
		}
		fmt.Fprintf(&out, "%s %v %q\n", name, s.modeOf(name), content)
		return err
	}))
	return out.String()
}

func TestUndoReversesOneStepAlone(t *testing.T) { // F6
	s := newStack(t)
	for _, name := range []string{"a", "c", "d"} {
		s.write(name, "1\n2\n3\n")
	}
	s.model.play(calls("edit", replacing("a", "2", "two")), calls("write", object{"path": "b", "content": "new\n"}),
		calls("read", object{"path": "c"}), runs("sed -i.bak s/2/II/ c && rm c.bak"))
	s.ok("run", "work")
	s.write("d", "mine\n")
	s.up()
	state := func() string {
		return strings.ReplaceAll(s.read("a")+"|"+s.read("b")+"|"+s.read("c")+"|"+s.read("d"), "\n", "")
	}

	wantEqual(t, "diff", s.ok("diff"), "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\n 1\n-2\n+two\n 3\n--- /dev/null\n+++ b/b\n@@ -0,0 +1 @@\n+new\n"+
		"--- a/c\n+++ b/c\n@@ -1,3 +1,3 @@\n 1\n-2\n+II\n 3\n")
	wantEqual(t, "steps", s.ok("diff", "--steps"), "   1  edit   a\n   2  write  b\n   4  shell  c\n")
	wantText(t, s.ok("undo", "--dry-run"), "Would undo step 4 (shell)", "-II\n+2\n")
	for step, want := range map[string]string{"1": "123|new|1II3|mine", "2": "1two3||1II3|mine", "4": "1two3|new|123|mine"} {
		wantEqual(t, "before", state(), "1two3|new|1II3|mine")
		wantText(t, s.ok("undo", "--step", step), "Undid step "+step)
		wantEqual(t, "without step "+step, state(), want)
		wantText(t, s.fails("undo", "--step", step), "already undone")
		wantText(t, s.ok("redo"), "Redid step "+step)
	}
	wantText(t, s.fails("redo"), "nothing to redo")
	wantText(t, s.fails("undo", "--step", "3"), "no step 3 that changed files", "4, 2, 1")
	wantText(t, s.fails("undo", "--step", "0"), "counts from 1")
	wantText(t, s.fails("undo", "--session", "absent"), "no session absent")

	s.write("a", "one\ntwo\n3\n")
	s.write("b", "new\nmine\n")
	s.write("c", "0\n1\nmine\n3\n")
	s.ok("undo", "--step", "1")
	wantText(t, s.fails("undo", "--step", "2"), "b: it has been changed since")
	wantText(t, s.fails("undo"), "c: the same lines have been changed since, at line 3", "no file was changed")
	wantText(t, s.fails("undo", "--dry-run"), "conflicts", "at line 3")
	wantEqual(t, "with the user's edits", state(), "one23|newmine|01mine3|mine")

	s.ok("run", "--continue", "go on")
	wantText(t, string(s.model.lastRequest().raw), "The user undid your edit call", "change them: a.")
}

func TestUndoRestoresWhateverACommandDid(t *testing.T) {
	s := newStack(t).up()
	wantText(t, s.fails("undo"), "has no session")
	s.write(".gitignore", ".env\n")
	for _, name := range []string{".env", "src/deep/a.go", "src/中文 名.txt", "tool", "to-folder", "to-file/x", "same-size"} {
		s.write(name, name+"\x00\n")
	}
	s.must(os.Chmod(s.at(".env"), 0o600))
	s.must(os.Symlink("tool", s.at("link")))
	s.must(os.Mkdir(s.at("empty"), 0o700))
	states := []string{s.snapshot()}
	for _, command := range []string{
		"echo x > .env; chmod +x tool; ln -sf .env link",
		"mv src lib; rmdir empty; mkdir -p new/empty",
		"rm -r to-folder to-file; mkdir -p to-folder/in; echo y > to-folder/in/y; echo z > to-file",
		"cp -p same-size .t; printf X 1<> same-size; touch -r .t same-size; rm .t",
		"rm -rf ./* .env .gitignore",
	} {
		s.step(command)
		s.step("ls -a")
		states = append(states, s.snapshot())
	}
	for i := len(states) - 2; i >= 0; i-- {
		s.ok("undo")
		wantEqual(t, "undone", s.snapshot(), states[i])
	}
	wantText(t, s.fails("undo"), "nothing to undo")
	wantEqual(t, "diff", s.ok("diff"), "")
	for _, want := range states[1:] {
		s.ok("redo")
		wantEqual(t, "redone", s.snapshot(), want)
	}
	wantEqual(t, "checkpoints", len(all[event.CheckpointRecorded](s)), 5)
}

func TestUndoTakesTheLatestSessionEvenIfArchived(t *testing.T) {
	s := newStack(t).up()
	for _, name := range []string{"older", "newer"} {
		s.model.play(runs("touch " + name))
		s.ok("run", "--mode", "full", name)
	}
	s.ok("sessions", "archive", do(s, api.ListSessions, api.ListRequest{}).Sessions[0].Session)
	wantText(t, s.ok("undo"), "deleted newer")
}

func TestWhatChangesBetweenCallsIsTheUsers(t *testing.T) {
	s := newStack(t).up()
	s.write("f", "a\nb\nc\n")
	s.step("printf 'A\\nb\\nc\\n' > f; mkdir made; touch made/x")
	s.ok("diff")
	s.write("f", "A\nmine\nc\n")
	s.write("made/mine", "")
	s.step("printf 'A\\nmine\\nC\\n' > f")
	wantText(t, s.ok("diff"), "-a\n+A\n mine\n-c\n+C\n", "# created made/x")
	s.ok("undo", "--step", "1")
	wantEqual(t, "without the first step", s.read("f"), "a\nmine\nC\n")
	s.ok("undo")
	wantEqual(t, "without both", s.read("f"), "a\nmine\nc\n")
	wantEqual(t, "the user's new file", s.modeOf("made/mine").IsRegular(), true)
}

func TestWhatIsNotCapturedIsNamed(t *testing.T) {
	s := newStack(t).up()
	s.write(".gitignore", "build/\nold/\n")
	for _, name := range []string{"build/out", "old/kept", "docs/kept"} {
		s.write(name, "x\n")
	}
	s.step("echo 'build/\ndocs/' > .gitignore")
	s.step("rm -r build")
	wantText(t, s.ok("undo"), "Undid step 1", "changed .gitignore", "Not captured in step 1: docs (ignored)")
	wantEqual(t, "files that only left or entered the scan", s.read("old/kept")+s.read("docs/kept"), "x\nx\n")
	wantText(t, s.muyu("diff").stderr, "Not captured in step 2: build (ignored)")

	s.use(event.OK, "write", object{"path": "old/new/file", "content": "x"})
	s.use(event.OK, "write", object{"path": "../beside", "content": "x"})
	s.ok("undo")
	s.ok("undo")
	wantEqual(t, "written in an ignored folder and outside", s.read("old/new/file")+s.read("../beside"), "")

	s.step("head -c 17000000 /dev/zero > large")
	wantText(t, s.fails("undo"), "step 5 (shell) was not captured: large (too large)")
	s.use(event.OK, "write", object{"path": s.home.Path("note"), "content": "x"})
	wantText(t, s.fails("undo"), "hidden")
}

func TestMuyusHomeIsNeverCaptured(t *testing.T) {
	s := newStack(t)
	s.dir = filepath.Dir(s.dir)
	s.up().step("echo x > home/note; echo y > ws/file")
	r := s.muyu("diff", "--steps")
	wantEqual(t, "steps", r.stdout+r.stderr, "   1  shell  ws/file\n")
}

func TestOverlappingCallsAreUncertain(t *testing.T) {
	s := newStack(t).up()
	slow := s.start("tool", "shell", `{"command":"echo 1 > slow; until [ -e ../go ]; do sleep 0.02; done"}`)
	eventually(t, "the slow call has written", func() bool { return s.read("slow") != "" })
	s.step("echo 2 > quick")
	s.write("../go", "")
	slow.wait()
	s.step("echo 3 > alone")
	s.use(event.OK, "shell", object{"command": "sleep 60", "background": true})
	s.step("echo 4 > beside-a-job")
	r := s.muyu("diff", "--steps")
	wantEqual(t, "steps", r.stdout, "   1  shell  quick slow\n   2  shell  quick\n   3  shell  alone\n   5  shell  beside-a-job\n")
	wantText(t, r.stderr, "Step 1 is of uncertain", "Step 2 is of uncertain", "Step 5 is of uncertain")
	wantEqual(t, "step 3 is uncertain", strings.Contains(r.stderr, "Step 3"), false)
}

func TestWhatAJobChangesBetweenCallsIsUndoneWhenAsked(t *testing.T) {
	s := newStack(t).up()
	s.use(event.OK, "shell", object{"command": "until [ -e ../go ]; do sleep 0.02; done; echo x > built", "background": true})
	s.use(event.OK, "write", object{"path": "written", "content": "x"})
	s.write("../go", "")
	await[event.JobFinished](s, "", 0)
	eventually(t, "the job's work is named", func() bool { return s.muyu("diff").stderr != "" })
	wantText(t, s.muyu("diff").stderr, "Not captured in step 1: built (changed between calls, by its job or by you)\nTo see", "--step 1 --job")
	s.write("mine", "after the job")
	wantText(t, s.ok("undo", "--step", "1", "--job", "--dry-run"), "deleted built")
	wantText(t, s.fails("undo", "--job"), "name the step")
	wantText(t, s.ok("undo"), "Undid step 2")
	wantEqual(t, "unasked", s.read("built"), "x\n")
	s.ok("undo", "--step", "1", "--job")
	wantEqual(t, "asked", s.read("built")+s.read("mine"), "after the job")
	s.ok("redo")
	wantEqual(t, "redone", s.read("built"), "x\n")
}

func TestASubagentsWorkIsOneStep(t *testing.T) {
	s := newStack(t).up()
	s.write("a", "1\n2\n3\n")
	want := s.snapshot()
	s.model.play(calls("read", object{"path": "a"}), calls("task", object{"prompt": "work"}),
		calls("edit", replacing("a", "1", "one")), runs("echo 4 >> a; mkdir new; echo x > new/b"), calls("edit", replacing("new/b", "x", "y")))
	s.ok("run", "--mode", "full", "delegate")
	after := s.snapshot()
	wantEqual(t, "steps", s.ok("diff", "--steps"), "   2  task   a new/b\n")
	wantText(t, s.ok("diff"), "-1\n+one\n 2\n 3\n+4\n", "@@ -0,0 +1 @@\n+y\n")
	s.ok("undo")
	wantEqual(t, "undone", s.snapshot(), want)
	s.ok("redo")
	wantEqual(t, "redone", s.snapshot(), after)
}

func TestASessionsCheckpointsCanBeErased(t *testing.T) {
	s := newStack(t).up()
	doomed := s.session(event.Full)
	s.model.play(runs("mkdir canary-folder; echo canary-first > f"), runs("echo canary-second > f"))
	s.say(doomed, "work")
	await[event.TurnFinished](s, doomed, 0)
	stored := func() (content string) {
		for _, name := range []string{"store.db", "store.db-wal"} {
			content += s.read("../home/checkpoints/runner/" + name)
		}
		return content
	}
	s.ok("diff")
	wantText(t, stored(), "canary-first", "canary-second", "canary-folder")
	erase := func() {
		_, err := api.EraseCheckpoints.Call(s.ctx(), s.connect(api.Service), api.SessionRef{Session: doomed})
		s.must(err)
	}
	erase()
	wantEqual(t, "the store has the session's text", strings.Contains(stored(), "canary"), false)

	// Another session's call loses nothing by an erasure in its midst.
	slow := s.start("tool", "shell", `{"command":"echo third > f; until [ -e ../go ]; do sleep 0.02; done"}`)
	eventually(t, "the call has written", func() bool { return s.read("f") == "third\n" })
	erase()
	s.write("../go", "")
	slow.wait()
	s.ok("undo")
	wantEqual(t, "undone", s.read("f"), "canary-second\n")
}

func TestTheStoreIsDeduplicatedAndBounded(t *testing.T) {
	s := newStack(t).configure("[undo]\nstore_mb = 2\n").up()
	noise := func(n int) string {
		b := make([]byte, n)
		_, _ = rand.Read(b)
		return string(b)
	}
	s.write("../same", noise(200<<10))
	for range 15 {
		s.step("if [ -e f ]; then rm f; else cp ../same f; fi")
	}
	wantText(t, s.ok("diff", "--step", "1"), "created f: binary")

	for range 15 {
		s.write("../next", noise(200<<10))
		s.step("cp ../next f")
		s.ok("diff", "--steps")
	}
	wantText(t, s.ok("diff", "--step", "1"), "has left the checkpoint store")
	wantText(t, s.fails("undo", "--step", "1"), "has left the checkpoint store")
	s.ok("undo")
	s.write("../next", noise(600<<10))
	s.step("cp ../next over")
	wantText(t, s.fails("undo"), "over (over the folder's share of undo.store_mb)")
	s.down()
	if info, err := os.Stat(s.home.Path("checkpoints", "runner", "store.db")); err != nil || info.Size() > 2<<20 {
		t.Errorf("the store: %v, %v", info, err)
	}
}

func TestChangesOverHTTP(t *testing.T) {
	s := newStack(t).up()
	s.step(`printf '\033[2J\n' > "$(printf 'a\033[31m')"; for i in $(seq 600); do echo $i > f$i; done`)
	out := s.ok("diff")
	wantEqual(t, "files in the diff", strings.Count(out, "--- /dev/null\n"), 601)
	wantEqual(t, "escapes reach the terminal", strings.Contains(out+s.ok("undo", "--dry-run"), "\x1b"), false)

	path := "/api/sessions/" + do(s, api.ListSessions, api.ListRequest{}).Sessions[0].Session
	_, body := s.fetch(s.request("ui", http.MethodGet, path+"/changes?from=1&to=1&start=f99", nil))
	wantText(t, body, `"files":601`, `"patch":"@@ -0,0 +1 @@\n+99\n"`)
	reader := s.request("ui", http.MethodPost, path+"/undo", nil)
	reader.Header.Set("Authorization", "Bearer "+s.token(api.Read))
	status, _ := s.fetch(reader)
	wantEqual(t, "undo with a read token", status, http.StatusForbidden)
	_, body = s.fetch(s.request("runner", http.MethodPost, path+"/undo", nil))
	wantText(t, body, `"undone":true`, `"more":101`)
}
