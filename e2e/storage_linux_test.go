package e2e

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const ownMountsVariable = "TEST_HAS_OWN_MOUNTS"

// onSmallDisk runs the calling test again in a mount namespace of its own. There it
// returns a stack whose home is a disk of 16 MB, and outside it returns nil.
func onSmallDisk(t *testing.T) *stack {
	if os.Getenv(ownMountsVariable) != "" {
		s := newStack(t).forDoctor()
		if err := syscall.Mount("tmpfs", string(s.home), "tmpfs", 0, "size=16m"); err != nil {
			t.Skipf("cannot mount a tmpfs: %v", err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(string(s.home), syscall.MNT_DETACH) })
		s.must(os.Mkdir(s.home.Path("run"), 0o700))
		return s
	}
	t.Parallel()
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), ownMountsVariable+"=1", builtVariable+"="+binary)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch out, err := cmd.CombinedOutput(); {
	case cmd.ProcessState == nil || strings.Contains(string(out), "--- SKIP"):
		t.Skipf("this system allows no user namespace with mounts: %v\n%s", err, out)
	case err != nil:
		t.Fatalf("%s", out)
	}
	return nil
}

// fill leaves no room in the home, until the function that it returns is called.
func (s *stack) fill() (makeRoom func()) {
	err := os.WriteFile(s.home.Path("ballast"), make([]byte, 16<<20), 0o600)
	wantText(s.t, err.Error(), "no space")
	return func() { s.must(os.Remove(s.home.Path("ballast"))) }
}

func TestFullDiskOnlyDelaysWork(t *testing.T) {
	s := onSmallDisk(t)
	if s == nil {
		return
	}
	const full = "log.db is full"
	gate, second := make(chan struct{}), runs("echo x >> second")
	second.gate = gate
	s.model.play(runs("touch first; until [ -e go ]; do sleep 0.02; done; echo 结果"), second)
	other := s.up().session(event.Full)
	run := s.start("run", "--mode", "full", "go")
	faults := make(chan struct{})
	api.OnFault(s.conn(), func(*api.Error) {
		select {
		case faults <- struct{}{}:
		default:
		}
	})

	// A result waits for room, and everyone is told why.
	eventually(t, "the first command runs", func() bool { return s.has("first") })
	makeRoom := s.fill()
	s.write("go", "")
	eventually(t, "muyu run says why it waits", func() bool { return strings.Contains(run.stderr.String(), full) })
	status, body := s.fetch(s.request("ui", "PUT", "/api/sessions/"+other+"/title", object{"title": "later"}))
	wantEqual(t, "status", status, 503)
	wantText(t, body, full, "make room")
	wantText(t, s.fails("doctor"), full, "Remedy: make room")
	wantText(t, s.ok("events"), "tool.started")
	makeRoom()
	eventually(t, "the model has the result", func() bool { return len(s.model.requests()) == 2 })
	wantText(t, s.model.lastRequest().last(), "结果")

	// A call that cannot be logged does not run.
	makeRoom = s.fill()
	close(gate)
	for range 8 {
		<-faults
	}
	wantEqual(t, "the second command ran", s.has("second"), false)
	makeRoom()
	r := run.wait()
	wantEqual(t, "answer; "+r.stderr, r.stdout, "done\n")
	wantEqual(t, "the second command's runs", s.read("second"), "x\n")
	wantEqual(t, "outcomes", outcomes(s), "ok ok")

	// With no room at all Muyu does not start, and has lost nothing once there is some.
	before := s.ok("events")
	s.down()
	makeRoom = s.fill()
	wantText(t, s.fails("run", "go"), "make room")
	makeRoom()
	wantText(t, s.ok("events"), before)
}

func TestReadOnlyHomeIsExplained(t *testing.T) {
	s := onSmallDisk(t)
	if s == nil {
		return
	}
	s.ok("run", "kept")
	before := s.ok("events")
	s.awaitGone()
	remount := func(flags uintptr) {
		s.must(syscall.Mount("", string(s.home), "", syscall.MS_REMOUNT|syscall.MS_BIND|flags, ""))
	}
	remount(syscall.MS_RDONLY)
	for _, command := range [][]string{{"run", "go"}, {"up", "--no-open"}, {"doctor"}} {
		said := s.fails(command...)
		wantText(t, said, "read-only file system", "MUYU_HOME")
		wantEqual(t, "taken for damage: "+said, strings.Contains(said, "damaged"), false)
	}
	remount(0)
	wantEqual(t, "the log", s.ok("events"), before)
}
