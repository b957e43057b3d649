// Package journal is the only writer of the log. It stores events in SQLite,
// and publishes each once it is on disk.
package journal

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync/atomic"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// schemaVersion is stored as the database's user_version.
const schemaVersion = 1

//go:embed schema.sql
var schema string

// These render a row as the JSON that every reader gets. Its columns were checked on the way in.
const (
	envelope = `'{"seq":', seq, ',"id":"', id, '","time":"', time, '","type":"', type, '","v":', v,
		',"session":"' || nullif(session, '') || '"', ',"data":', data`
	line     = `concat(` + envelope + `, ',"body":' || body, ',"blob":"' || blob || '"', '}')`
	bareLine = `concat(` + envelope + `, '}')`
)

// Store is the log's database. One goroutine at a time may write; any may read.
type Store struct {
	writer, readers *sql.DB
	id              string
	head            atomic.Int64
	epoch           int64

	begin, commit, insert, since, byID *sql.Stmt
}

// Open opens or creates the database at path.
func Open(path string) (*Store, error) {
	s := &Store{}
	if err := s.open(path); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the log %s: %w", path, err), s.Close())
	}
	return s, nil
}

func (s *Store) open(path string) (err error) {
	uri := "file:" + url.PathEscape(path) + "?_busy_timeout=5000&_cache_size=-512&_mutex=no"
	if s.readers, err = sql.Open("sqlite3", uri+"&mode=ro"); err != nil {
		return err
	}
	s.readers.SetMaxOpenConns(2)
	// SQLite gives its other files the mode of this one.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	version, err := format(s.readers)
	if err != nil {
		return err
	}

	if s.writer, err = sql.Open("sqlite3", uri+"&_auto_vacuum=full&_journal_mode=WAL&_sync=FULL&_secure_delete=on"); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1) // so that all statements share the transaction
	setup := `PRAGMA fullfsync = on;`
	if version == 0 {
		setup += fmt.Sprintf(`BEGIN; %s PRAGMA user_version = %d; COMMIT;`, schema, schemaVersion)
	}
	if _, err := s.writer.Exec(setup); err != nil {
		return err
	}
	var head int64
	if err := s.writer.QueryRow(`SELECT id, epoch, (SELECT ifnull(max(seq), 0) FROM events) FROM log`).Scan(&s.id, &s.epoch, &head); err != nil {
		return err
	}
	s.head.Store(head)
	return s.prepare()
}

func (s *Store) prepare() (err error) {
	for stmt, query := range map[**sql.Stmt]string{
		&s.begin:  `BEGIN IMMEDIATE`,
		&s.commit: `COMMIT`,
		&s.byID:   `SELECT ` + line + ` FROM events WHERE id = ?`,
		// RETURNING would make this several times slower, so the rows are read back together.
		&s.insert: `INSERT OR IGNORE INTO events (id, time, type, v, session, data, blob, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6,
			iif(EXISTS (SELECT 1 FROM deleted WHERE session = ?5), NULL, ?7), iif(EXISTS (SELECT 1 FROM deleted WHERE session = ?5), NULL, ?8))`,
		&s.since: `SELECT seq, (SELECT ifnull(max(e.seq), 0) FROM events e WHERE e.session = events.session AND e.seq < events.seq),
			session, type, octet_length(` + bareLine + `) - 1, ` + line + ` FROM events WHERE seq > ? ORDER BY seq`,
	} {
		if *stmt, err = s.writer.Prepare(query); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the writer last, so that it folds the write-ahead log into the database.
func (s *Store) Close() error {
	var err error
	for _, db := range []*sql.DB{s.readers, s.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}
