//go:build unix

package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestACommandWaitsForTheEnvironmentOfASuspendedClient(t *testing.T) {
	s := newStack(t).up()
	first, gate := runs("echo $WHOSE"), make(chan struct{})
	first.gate = gate
	s.model.play(first, says("done"))
	s.env = append(s.env, "WHOSE=client")
	run := s.start("run", "--mode", "full", "go")
	eventually(t, "the turn has begun", func() bool { return len(all[event.TurnStarted](s)) > 0 })
	s.must(run.Process.Signal(syscall.SIGSTOP))
	close(gate)
	eventually(t, "the call is claimed", func() bool { return len(all[event.ToolStarted](s)) > 0 })
	time.Sleep(3500 * time.Millisecond) // longer than a silent service is waited for
	s.must(run.Process.Signal(syscall.SIGCONT))
	wantEqual(t, "exit", run.wait().code, 0)
	wantEqual(t, "the output", s.model.lastRequest().last(), "client\n")
}
