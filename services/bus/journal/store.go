// Package journal is the only writer of the log. It stores events in SQLite,
// and publishes each once it is on disk.
package journal

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync/atomic"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/muyu-harness/muyu/shared/api"
)

// These render a row as the JSON that every reader gets. Its columns were checked on the way in.
const (
	envelope = `'{"seq":', seq, ',"id":"', id, '","time":"', time, '","type":"', type, '","v":', v,
		',"session":"' || nullif(session, '') || '"', ',"data":', data`
	ending   = `',"body":' || body, ',"blob":"' || blob || '"', '}'`
	line     = `concat(` + envelope + `, ` + ending + `)`
	bareLine = `concat(` + envelope + `, '}')`
)

// Store is the log's database. One goroutine at a time may write; any may read.
type Store struct {
	path            string
	writer, readers *sql.DB
	mark            *os.File
	id              string
	head            atomic.Int64
	epoch           int64
	damage          atomic.Pointer[api.Error] // once this is set, nothing is written

	begin, commit, insert, since, byID *sql.Stmt
}

// Open opens or creates the database at path.
func Open(path string) (*Store, error) {
	s := &Store{path: path}
	if err := s.failed(s.open()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) open() error {
	if _, err := os.Lstat(s.path); errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(s.path + MarkSuffix) // that log was moved away
	}
	// SQLite gives its other files the mode of this one, and would quietly open it for reading if it could not be written.
	file, err := os.OpenFile(s.path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	version, err := s.look()
	if err != nil {
		return err
	}
	// A large commit grows the write-ahead log, which would otherwise stay that large.
	options, setup := "&_journal_mode=WAL&_sync=FULL&_secure_delete=on", `PRAGMA fullfsync = on; PRAGMA journal_size_limit = 8388608;`
	if version == 0 {
		options += "&_auto_vacuum=full" // setting it is a write, even where it is set already
	}
	if version < format {
		setup += upgrade(version)
	}
	if s.writer, err = sql.Open("sqlite3", dsn(s.path)+options); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1) // so that all statements share the transaction
	if _, err := s.writer.Exec(setup); err != nil {
		return err
	}
	if err := s.writer.QueryRow(`SELECT id FROM log`).Scan(&s.id); err != nil {
		return err
	}
	if s.mark, err = os.OpenFile(s.path+MarkSuffix, os.O_CREATE|os.O_WRONLY, 0o600); err != nil {
		return err
	}
	writeMark(s.mark, s.head.Load())
	return s.prepare()
}

// failed explains err, and stops all writing if it shows damage: what was stored after that would be lost to a restore.
func (s *Store) failed(err error) error {
	if err = explain(s.path, err); api.Is(err, api.Damaged) {
		s.damage.CompareAndSwap(nil, api.AsError(err))
	}
	return err
}

func (s *Store) prepare() (err error) {
	for stmt, query := range map[**sql.Stmt]string{
		&s.begin:  `BEGIN IMMEDIATE`,
		&s.commit: `COMMIT`,
		&s.byID:   `SELECT ` + line + ` FROM events WHERE id = ?`,
		// RETURNING would make this several times slower, so the rows are read back together.
		&s.insert: `INSERT OR IGNORE INTO events (id, time, type, v, session, data, blob, body) VALUES (?1, ?2, ?3, ?4, ?5, ?6,
			iif(EXISTS (SELECT 1 FROM deleted WHERE session = ?5), NULL, ?7), iif(EXISTS (SELECT 1 FROM deleted WHERE session = ?5), NULL, ?8))`,
		&s.since: `SELECT seq, session, type, concat(` + envelope + `), concat(` + ending + `) FROM events WHERE seq > ? ORDER BY seq`,
	} {
		if *stmt, err = s.writer.Prepare(query); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the writer last, so that it folds the write-ahead log into the database, unless that is damaged.
func (s *Store) Close() error {
	order := []*sql.DB{s.readers, s.writer}
	if s.damage.Load() != nil {
		slices.Reverse(order)
	}
	var err error
	for _, db := range order {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if s.mark != nil {
		err = errors.Join(err, s.mark.Close())
	}
	return err
}
