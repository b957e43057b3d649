package shell

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/keeper"
)

// One command is mostly followed by another in the same place, so its shell is
// started while the model thinks. That hides the start-up of bash, and the far
// longer one of PowerShell.
const (
	standbysKept = 2
	standbyLimit = 30 * time.Second
)

// setting is all that a shell is started with, but for its arguments.
type setting struct {
	keeper.Spec
	folder fs.FileInfo // which may be replaced by another of the same name
}

// standby is a shell that has no script yet.
type standby struct {
	setting
	process func() (*keeper.Process, error) // starts it once
	expiry  *time.Timer
}

type standbys struct {
	mu   sync.Mutex
	list []*standby
}

func (s *Shell) spawn(in setting) (*keeper.Process, error) {
	spec := in.Spec
	var err error
	if spec.Args, err = s.arguments(spec.Input); err != nil {
		return nil, err
	}
	spec.Env = s.unattended(spec.Env, spec.Dir, spec.TTY)
	return s.pool.Start(spec)
}

// open returns a shell that waits for its script.
func (s *Shell) open(spec keeper.Spec) (*keeper.Process, setting, error) {
	folder, err := os.Stat(spec.Dir)
	in := setting{Spec: spec, folder: folder}
	if err != nil {
		return nil, in, fmt.Errorf("the folder %s cannot be used: %w", spec.Dir, errors.Unwrap(err))
	}
	if b := s.standbys.take(in.alike); b != nil {
		if proc, err := b.process(); err == nil && in.fits(b) && !closed(proc.Exited()) {
			return proc, in, nil
		}
		b.dismiss()
	}
	proc, err := s.spawn(in)
	return proc, in, err
}

// alike reports whether b was started for commands such as this one. If it does not fit, it never will again.
func (in setting) alike(b *standby) bool {
	return in.Dir == b.Dir && in.Input == b.Input && (in.Sandbox == nil) == (b.Sandbox == nil) && slices.Equal(in.Env, b.Env)
}

func (in setting) fits(b *standby) bool {
	return os.SameFile(in.folder, b.folder) && reflect.DeepEqual(in.Sandbox, b.Sandbox)
}

// prepare starts a shell for the next command, if there is room. It evicts
// none, or many sessions at once would start two shells for each command.
func (s *Shell) prepare(in setting) {
	s.standbys.mu.Lock()
	defer s.standbys.mu.Unlock()
	if in.Input || len(s.standbys.list) == standbysKept || slices.ContainsFunc(s.standbys.list, in.alike) {
		return
	}
	b := &standby{setting: in, process: sync.OnceValues(func() (*keeper.Process, error) { return s.spawn(in) })}
	b.expiry = time.AfterFunc(standbyLimit, func() {
		s.standbys.take(func(other *standby) bool { return other == b }).dismiss()
	})
	s.standbys.list = append(s.standbys.list, b)
	s.running.Go(func() { _, _ = b.process() }) // a failure shows again in open
}

// take removes the first standby that pick accepts, if there is one.
func (l *standbys) take(pick func(*standby) bool) *standby {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.list, pick)
	if i < 0 {
		return nil
	}
	b := l.list[i]
	l.list = slices.Delete(l.list, i, i+1)
	b.expiry.Stop()
	return b
}

// dismiss closes the shell's pipe, at which it exits.
func (b *standby) dismiss() {
	if b == nil {
		return
	}
	if proc, err := b.process(); err == nil {
		proc.Close()
	}
}
