//go:build cgo

package journal

import (
	"errors"

	"github.com/mattn/go-sqlite3"
)

// causeOf looks into the driver's errors, which do not unwrap.
func causeOf(err error) error {
	switch e, _ := errors.AsType[sqlite3.Error](err); {
	case e.Code == sqlite3.ErrCorrupt || e.Code == sqlite3.ErrNotADB:
		return errDamaged
	case e.Code == sqlite3.ErrFull:
		return errFull
	case e.SystemErrno != 0:
		return e.SystemErrno
	}
	return err
}
