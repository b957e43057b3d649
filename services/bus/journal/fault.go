package journal

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
)

// errDamaged and errFull are what SQLite's codes come to. This package finds damage of its own too.
var (
	errDamaged = errors.New("damaged")
	errFull    = errors.New("full")
)

// damage is what is wrong with a file that SQLite itself takes for sound.
type damage string

func (d damage) Error() string { return string(d) }

func (damage) Is(target error) bool { return target == errDamaged }

func garbled(seq int64) error { return damage(fmt.Sprintf("event %d is garbled", seq)) }

// explain words a failure of the log at path for the person. Each message ends with its remedy.
func explain(path string, err error) error {
	if _, worded := errors.AsType[*api.Error](err); worded || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	switch cause := causeOf(err); {
	case errors.Is(err, ErrNewer):
		return fmt.Errorf("cannot open the log %s: %w", path, err)
	case errors.Is(cause, errDamaged) || errors.Is(cause, blobs.ErrAltered):
		return api.Errorf(api.Damaged, "the log %s is damaged (%v), and Muyu writes no more to it; "+
			"stop Muyu, and then use `muyu restore`, or see docs/backup.md for what can be saved", path, err)
	case errors.Is(cause, errFull) || errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT):
		return api.Errorf(api.Unavailable, "the disk that holds %s is full, and nothing runs unless it is logged; make room there", path)
	}
	return api.Errorf(api.Unavailable, "cannot use the log %s (%v); check its disk, and that you may write there", path, err)
}
