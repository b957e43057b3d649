//go:build unix

package keeper

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Start starts a command.
func (p *Pool) Start(spec Spec) (*Process, error) {
	proc := newProcess()
	script, output, errs, input, err := proc.connect(spec)
	if err == nil && spec.TTY {
		output, err = proc.openTerminal()
		errs, input = output, output
	}
	defer closeAll(script, output, errs, input)
	if err == nil {
		err = p.hand(proc, order{Spec: &spec, Tag: p.tag + rand.Text()[:8]}, script, output, errs, input)
	}
	if err != nil {
		proc.Close()
		return nil, err
	}
	return proc, nil
}

// hand gives the order to a keeper. Trying another is safe, because a command does nothing until it has its script.
func (p *Pool) hand(proc *Process, o order, files ...*os.File) error {
	for {
		k, err := p.take(o.Spec.Sandbox)
		if err != nil {
			return fmt.Errorf("cannot start a keeper: %w", err)
		}
		var r report
		if err = send(k.conn, o, files...); err == nil {
			err = k.reports.Decode(&r)
		}
		switch {
		case err != nil:
			_ = k.conn.Close()
			if k.retire == nil { // it was new, so it did not die while idle
				return fmt.Errorf("the keeper ended at once: %w", err)
			}
		case r.Error != "":
			p.put(k)
			return errors.New(r.Error)
		default:
			p.follow(k, proc, o.Tag)
			return nil
		}
	}
}

// follow passes a keeper's reports on to proc, and then takes the keeper back.
func (p *Pool) follow(k *keeper, proc *Process, tag string) {
	var mu sync.Mutex // an order to kill must not reach the keeper's next command
	var done bool
	proc.kill = func() {
		mu.Lock()
		defer mu.Unlock()
		if !done {
			_ = send(k.conn, order{}) // if the keeper is dead, the sweep below does it
		}
	}
	p.running.Go(func() {
		exited := sync.OnceFunc(func() { close(proc.exited) })
		proc.code = unknownCode
		var r report
		for !r.Gone && k.reports.Decode(&r) == nil {
			if r.Exit != nil {
				proc.code, r.Exit = *r.Exit, nil
			}
			if !r.Gone {
				exited()
			}
		}
		mu.Lock()
		done = true
		mu.Unlock()
		if r.Gone {
			p.put(k)
		} else {
			proc.lost = true
			_ = k.conn.Close()
			sweep(func(found string) bool { return found == tag })
		}
		close(proc.gone)
		exited()
	})
}

// openTerminal makes p's input and output a new terminal, and returns the command's side of it.
func (p *Process) openTerminal() (*os.File, error) {
	ours, theirs, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot open a terminal: %w", err)
	}
	defer ours.Close()
	if err := pty.Setsize(ours, &pty.Winsize{Cols: columns, Rows: rows}); err != nil {
		return theirs, err
	}
	// The library's file is blocking, so closing it would not end a read.
	fd, err := unix.FcntlInt(ours.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return theirs, err
	}
	err = unix.SetNonblock(fd, true)
	p.Input = os.NewFile(uintptr(fd), "terminal")
	p.Output = p.Input
	return theirs, err
}
