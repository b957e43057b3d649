package checkpoint

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
)

// A damaged store would keep every later step from being captured, so it is put aside under this ending.
const damagedEnding = ".damaged"

// suspect notes whether an error shows damage. It goes by SQLite's words, since the driver's codes need cgo to compile.
func (s *store) suspect(err error) {
	if err != nil && (strings.Contains(err.Error(), "malformed") || strings.Contains(err.Error(), "file is not a database")) {
		s.damaged.Store(true)
	}
}

// mend starts a new store in the place of a damaged one, and reports whether it did. The caller must not have a turn.
func (r *Recorder) mend() bool {
	s := r.store
	if !s.damaged.Load() {
		return false
	}
	s.turns.Lock()
	defer s.turns.Unlock()
	if !s.damaged.Swap(false) {
		return true // another call has just done it
	}
	for _, w := range r.loaded() {
		w.index = nil
		for _, c := range w.open {
			c.gap = event.GapStorage
		}
	}
	s.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.db, s.waiting, s.size = nil, nil, 0
	err := errors.Join(s.dropDamaged(), eachPart(func(part string) error { return os.Rename(s.path+part, s.path+damagedEnding+part) }))
	r.cfg.Log.Warn("the checkpoint store was damaged and starts anew; earlier steps can no longer be undone", "kept", s.path+damagedEnding, "error", err)
	return err == nil
}

// dropDamaged is also the only way to erase a session from such a store.
func (s *store) dropDamaged() error {
	return eachPart(func(part string) error { return os.Remove(s.path + damagedEnding + part) })
}

// eachPart tries the endings of a database's files. The log goes first, or it would be applied to the next database.
func eachPart(do func(part string) error) error {
	for _, part := range [...]string{"-wal", "-shm", ""} {
		if err := do(part); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
