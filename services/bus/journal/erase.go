package journal

import (
	"context"
	"database/sql"
	"errors"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// erase takes a session's bodies in the transaction that stores its session.deleted.
// Rows only shrink in place, and secure_delete zeroes what they give up.
func (t *tx) erase(e entry) (err error) {
	switch e.payload.(type) {
	case *event.SessionDeleted:
		if err = blobs.Erase(t.writer, e.Session); err == nil {
			_, err = t.writer.Exec(`UPDATE events SET body = NULL, blob = NULL
				WHERE seq IN (SELECT seq FROM places WHERE session = ?) AND coalesce(blob, body) IS NOT NULL;
				REPLACE INTO deleted VALUES (?, false)`, e.Session, e.Session)
		}
	case *event.SessionErased:
		_, err = t.writer.Exec(`UPDATE deleted SET erased = true WHERE session = ?`, e.Session)
	}
	return err
}

// checkStart lets a deleted session's id be used again, but not while the
// erasing of the old session could still take something of the new one.
func (t *tx) checkStart(e entry) error {
	if _, starts := e.payload.(*event.SessionStarted); !starts {
		return nil
	}
	var erased bool
	switch err := t.writer.QueryRow(`SELECT erased FROM deleted WHERE session = ?`, e.Session).Scan(&erased); {
	case errors.Is(err, sql.ErrNoRows):
		return nil
	case err != nil:
		return err
	case !erased:
		return api.Errorf(api.Conflict, "session %s is being deleted; try again in a moment", e.Session)
	}
	if repeated, err := t.find(e.ID); repeated != nil || err != nil {
		return err
	}
	_, err := t.writer.Exec(`DELETE FROM deleted WHERE session = ?`, e.Session)
	return err
}

// scrub waits for Run, since a checkpoint cannot be inside a transaction.
func (j *Journal) scrub(ctx context.Context, _ api.None) (api.None, error) {
	done := make(chan error, 1)
	select {
	case j.scrubs <- done:
		return api.None{}, <-done
	case <-ctx.Done():
		return api.None{}, ctx.Err()
	}
}

// scrub moves the newest pages into the database, and cuts away the older copies.
func (s *Store) scrub() error {
	if damage := s.damage.Load(); damage != nil {
		return damage
	}
	var busy, frames, moved int
	err := s.writer.QueryRow(`PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	if err == nil && busy != 0 {
		return api.Errorf(api.Conflict, "another program is reading log.db; close it")
	}
	return s.failed(err)
}
