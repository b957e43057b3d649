package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
)

// ErrNewer means that a log is sound, but not for this version to read.
var ErrNewer = errors.New("from a newer Muyu")

// format is 0 for a database that holds no log yet.
func format(db *sql.DB) (version int, err error) {
	if err = db.QueryRow(`PRAGMA user_version`).Scan(&version); err == nil && version > schemaVersion {
		err = fmt.Errorf("it has format %d, %w, and this one reads up to %d; upgrade Muyu, or set another MUYU_HOME", version, ErrNewer, schemaVersion)
	}
	return version, err
}

// Inspect reads every page of a database that no service has open, and counts its events, if it holds a log. It changes nothing.
func Inspect(ctx context.Context, path string) (events int64, err error) {
	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(path)+"?_busy_timeout=5000&mode=ro")
	if err != nil {
		return 0, err
	}
	defer db.Close()
	version, err := format(db)
	if err != nil {
		return 0, err
	}
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return 0, err
	} else if verdict != "ok" {
		return 0, errors.New(verdict)
	}
	if version > 0 {
		err = db.QueryRowContext(ctx, `SELECT ifnull(max(seq), 0) FROM events`).Scan(&events)
	}
	return events, err
}
