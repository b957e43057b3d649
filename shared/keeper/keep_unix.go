//go:build unix

package keeper

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/muyu-harness/muyu/shared/sandbox"
)

// termGrace is how long a process has between SIGTERM and SIGKILL.
const termGrace = 500 * time.Millisecond

// ward is the command that a keeper has in its care.
type ward struct {
	pid   int
	tag   string
	since time.Time
	gone  chan struct{}
	told  chan struct{} // its end is reported too
}

// Keep is the whole life of a keeper. It obeys the socket on its standard
// input, and when that closes it kills all below it.
func Keep() error {
	conn, err := socket(os.Stdin)
	if err != nil {
		return fmt.Errorf("only a service starts a keeper: %w", err)
	}
	if err := adoptOrphans(); err != nil {
		return err
	}
	// Catching these also undoes an inherited "ignore", which commands would inherit in turn.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		<-signals
		_ = conn.CloseRead()
	}()

	// A report that cannot be written means that the next receive fails.
	tell := func(r report) { _ = json.NewEncoder(conn).Encode(r) }
	var w *ward
	var confiner sandbox.Confiner
	for {
		o, files, err := receive(conn)
		if err != nil || o.Spec == nil {
			w.kill()
			if err != nil {
				w.awaitLastReport()
				return nil
			}
			continue
		}
		w, err = start(o, files, &confiner)
		closeAll(files...)
		if err != nil {
			tell(report{Error: err.Error()})
			continue
		}
		tell(report{})
		go w.reap(tell)
	}
}

func start(o order, files []*os.File, confiner *sandbox.Confiner) (*ward, error) {
	if len(files) != passed {
		return nil, errors.New("too many open files")
	}
	w := &ward{tag: o.Tag, since: time.Now(), gone: make(chan struct{}), told: make(chan struct{})}
	cmd := &exec.Cmd{
		Path: o.Spec.Args[0], Args: o.Spec.Args, Dir: o.Spec.Dir,
		Env:        append(o.Spec.Env, tagVariable+"="+o.Tag, ScriptVariable+"=3"),
		ExtraFiles: files[:1], Stdout: files[1], Stderr: files[2], Stdin: files[3],
		// In a session of its own it cannot open Muyu's terminal, and `kill 0` spares the keeper.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: o.Spec.TTY},
	}
	begin := (*exec.Cmd).Start
	if o.Spec.Sandbox != nil {
		begin = func(cmd *exec.Cmd) error { return confiner.Start(*o.Spec.Sandbox, cmd) }
	}
	if err := begin(cmd); err != nil {
		return nil, ExplainStart(cmd, err)
	}
	w.pid = cmd.Process.Pid
	return w, cmd.Process.Release()
}

// reap reports the command's exit, and then the end of all that it left.
func (w *ward) reap(tell func(report)) {
	var status syscall.WaitStatus
	for {
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == w.pid || errors.Is(err, syscall.ECHILD) {
			break
		}
	}
	code := status.ExitStatus()
	if status.Signaled() {
		code = 128 + int(status.Signal())
	}
	last := report{Exit: &code, Gone: true}
	if w.remains(false) {
		tell(report{Exit: &code})
		last.Exit = nil
		w.remains(true)
	}
	close(w.gone)
	tell(last)
	close(w.told)
}

// awaitLastReport keeps a command that has ended from counting as lost.
func (w *ward) awaitLastReport() {
	if w == nil {
		return
	}
	select {
	case <-w.gone:
		<-w.told
	default:
	}
}

// kill returns once all is gone, or after KillLimit.
func (w *ward) kill() {
	if w == nil {
		return
	}
	sig, wait := syscall.SIGTERM, termGrace
	for start := time.Now(); time.Since(start) < KillLimit; sig, wait = syscall.SIGKILL, 20*time.Millisecond {
		select {
		case <-w.gone:
			return
		default:
		}
		for _, target := range targets(w.members()) {
			_ = syscall.Kill(target, sig) // it may have ended since
		}
		select {
		case <-w.gone:
		case <-time.After(wait):
		}
	}
}
