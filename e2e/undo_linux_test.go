package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// unprivileged runs muyu so that permissions bind it even as root.
func (s *stack) unprivileged(args ...string) {
	s.t.Helper()
	cmd := s.command(args...)
	if os.Geteuid() == 0 {
		setpriv, err := exec.LookPath("setpriv")
		s.must(err)
		cmd.Path, cmd.Args = setpriv, append([]string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", cmd.Path}, args...)
	}
	if r := s.launch(cmd).wait(); r.code != 0 {
		s.t.Fatalf("muyu %v: %s", args, r.stderr)
	}
}

func TestUndoWorksInReadOnlyFolders(t *testing.T) {
	s := newStack(t)
	s.ok("tool", "shell", `{"command":"mkdir old && echo kept > old/f && chmod a-w old"}`)
	before := s.snapshot()
	s.ok("tool", "shell", `{"command":"chmod u+w old && rm -r old && mkdir -p new/deep && echo x > new/deep/f && chmod -R a-w new"}`)
	after := s.snapshot()
	s.unprivileged("undo")
	wantEqual(t, "undone", s.snapshot(), before)
	s.unprivileged("redo")
	wantEqual(t, "redone", s.snapshot(), after)
	s.ok("tool", "shell", `{"command":"chmod -R u+w ."}`) // for the clean-up
}

func TestUndoRefusesAFolderThatWasMoved(t *testing.T) {
	s := newStack(t)
	here, there := filepath.Join(s.dir, "here"), filepath.Join(s.dir, "there")
	s.must(os.Mkdir(here, 0o700))
	s.model.play(runs("echo x > x"))
	s.ok("run", "--mode", "full", "--cwd", "here", "go")
	id := s.events()[0].Session
	s.must(os.Rename(here, there))
	wantText(t, s.fails("undo", "--session", id), "move it back")
	s.must(os.Rename(there, here))
	wantText(t, s.ok("undo", "--session", id), "deleted x")
}
