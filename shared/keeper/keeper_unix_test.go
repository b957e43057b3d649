//go:build unix

package keeper

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "keeper" {
		if err := Keep(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	os.Exit(m.Run())
}

func newPool(tb testing.TB) *Pool {
	p := NewPool(fmt.Sprint("test", os.Getpid()), nil)
	tb.Cleanup(p.Close)
	return p
}

func bash(tb testing.TB, p *Pool, script string) *Process {
	tb.Helper()
	proc, err := p.Start(Spec{Args: []string{"/bin/bash", "-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}, Dir: "/"})
	if err != nil {
		tb.Fatal(err)
	}
	return proc
}

func finish(proc *Process) string {
	defer proc.Close()
	output, _ := io.ReadAll(proc.Output)
	<-proc.Gone()
	<-proc.Exited()
	return strings.TrimSpace(string(output))
}

func number(t *testing.T, proc *Process) (n int) {
	t.Helper()
	if _, err := fmt.Fscan(bufio.NewReader(proc.Output), &n); err != nil {
		t.Fatal(err)
	}
	return n
}

func TestAKeeperServesOneCommandAfterAnother(t *testing.T) {
	p := newPool(t)
	first := finish(bash(t, p, "echo $PPID"))
	if _, err := p.Start(Spec{Args: []string{"/no/such/program"}}); err == nil || !strings.Contains(err.Error(), "/no/such/program") {
		t.Errorf("starting a missing program: %v", err)
	}
	killed := bash(t, p, "sleep 600")
	killed.Kill()
	finish(killed)
	next := bash(t, p, "sleep 0.1; echo $PPID; exit 3")
	killed.Kill() // too late to mean anything
	if got := finish(next); got != first || next.Code() != 3 || killed.Code() != 128+int(syscall.SIGTERM) {
		t.Errorf("keepers %s and %s, codes %d and %d", first, got, killed.Code(), next.Code())
	}
}

func TestAKeeperThatDiedWhileIdleIsReplaced(t *testing.T) {
	p := newPool(t)
	proc := bash(t, p, "echo $PPID")
	pid := number(t, proc)
	finish(proc)
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	p.running.Wait()
	if got := finish(bash(t, p, "echo again")); got != "again" {
		t.Errorf("got %q", got)
	}
}

// The stubborn child holds the output open, so finish returns only once it is dead.
func TestNothingSurvives(t *testing.T) {
	const stubborn = `set -m; (bash -c 'trap "" TERM HUP; echo $1; sleep 600' - $PPID &)`
	for name, end := range map[string]func(*Pool, *Process, int){
		"kill":           func(_ *Pool, proc *Process, _ int) { proc.Kill() },
		"close":          func(p *Pool, _ *Process, _ int) { p.Close() },
		"keeper stopped": func(_ *Pool, _ *Process, keeper int) { _ = syscall.Kill(keeper, syscall.SIGTERM) },
		"keeper killed":  func(_ *Pool, _ *Process, keeper int) { _ = syscall.Kill(keeper, syscall.SIGKILL) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPool(t)
			proc := bash(t, p, stubborn)
			keeper := number(t, proc)
			<-proc.Exited()
			select {
			case <-proc.Gone():
				t.Fatal("the child went unnoticed")
			default:
			}
			end(p, proc, keeper)
			if finish(proc); proc.Lost() != (name == "keeper killed") {
				t.Errorf("lost: %v", proc.Lost())
			}
		})
	}
}

func TestFamily(t *testing.T) {
	table := []entry{{1, 0, 1}, {40, 31, 40}, {31, 1, 30}, {30, 20, 30}, {20, 10, 20}, {10, 1, 10}, {50, 1, 50}, {11, 10, 10}}
	var pids []int
	for _, e := range family(table, func(e entry) bool { return e.pid == 20 }) {
		pids = append(pids, e.pid)
	}
	if want := []int{20, 30, 31, 40}; !slices.Equal(pids, want) {
		t.Errorf("got %v, want %v", pids, want)
	}
}

func BenchmarkStart(b *testing.B) {
	p := newPool(b)
	for b.Loop() {
		finish(bash(b, p, "echo hi"))
	}
}

func TestCloseEndsARead(t *testing.T) {
	proc := bash(t, newPool(t), "echo 1; sleep 600")
	number(t, proc)
	defer time.AfterFunc(10*time.Millisecond, proc.Close).Stop()
	if _, err := proc.Output.Read(make([]byte, 1)); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
