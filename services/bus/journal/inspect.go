package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
)

// ErrNewer means that a log is sound, but not for this version to read.
var ErrNewer = errors.New("from a newer Muyu")

func dsn(path string) string {
	return "file:" + url.PathEscape(path) + "?_busy_timeout=5000&_cache_size=-512&_mutex=no"
}

// look opens the log for reading, which cannot harm it, and finds its end. The version is 0 if there is no log yet.
func (s *Store) look() (version int, err error) {
	if s.readers, err = sql.Open("sqlite3", dsn(s.path)+"&mode=ro"); err != nil {
		return 0, err
	}
	s.readers.SetMaxOpenConns(2)
	// SQLite would delete the write-ahead log of an empty file.
	if info, err := os.Stat(s.path); err == nil && info.Size() == 0 {
		return 0, checkMark(s.path, 0)
	}
	var head int64
	switch err = s.readers.QueryRow(`PRAGMA user_version`).Scan(&version); {
	case version > format:
		err = fmt.Errorf("it has format %d, %w, and this one reads up to %d; upgrade Muyu, or set another MUYU_HOME", version, ErrNewer, format)
	case version < 0:
		err = damage(fmt.Sprint("it claims format ", version))
	case version != 0:
		err = s.readers.QueryRow(`SELECT epoch, (SELECT ifnull(max(seq), 0) FROM events) FROM log`).Scan(&s.epoch, &head)
	}
	if s.head.Store(head); err != nil {
		return 0, err
	}
	return version, checkMark(s.path, head)
}

// Inspect reads every page, event and blob of a log that no service has open, and counts its events. It changes nothing.
func Inspect(ctx context.Context, path string) (events int64, err error) {
	s := &Store{path: path}
	defer s.Close()
	version, err := s.look()
	if err == nil && version != 0 {
		err = s.readAll(ctx)
	}
	if err == nil && version >= 2 {
		err = s.checkFiled(ctx)
	}
	return s.head.Load(), explain(path, err)
}

func (s *Store) readAll(ctx context.Context) error {
	err := checkPages(ctx, s.readers)
	for page := (api.Page{}); err == nil && page.Scanned < s.head.Load(); {
		if err = ctx.Err(); err == nil {
			page, err = s.read(ctx, api.Query{After: page.Scanned})
		}
	}
	if err != nil {
		return err
	}
	return blobs.Verify(ctx, s.readers)
}

// checkFiled does for that table what SQLite does for an index.
func (s *Store) checkFiled(ctx context.Context) error {
	var whole bool
	err := s.readers.QueryRowContext(ctx, `SELECT count(*) = (SELECT seq FROM last_filed) AND count(*) = count(events.seq)
		FROM filed LEFT JOIN events USING (seq, session)`).Scan(&whole)
	if err == nil && !whole {
		return damage("its list of each session's events is wrong")
	}
	return err
}

// CheckPages reads every page of any database that no service has open.
func CheckPages(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite3", dsn(path)+"&mode=ro")
	if err != nil {
		return err
	}
	defer db.Close()
	return checkPages(ctx, db)
}

// checkPages also holds each index against its table, which quick_check does not.
func checkPages(ctx context.Context, db *sql.DB) error {
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return damage(verdict[strings.LastIndexByte(verdict, '\n')+1:])
}
