package checkpoint

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/s2"
	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/event"
)

// An object lives while a holder refers to it. A holder is a workspace's last
// scan, or an event of a session.
const schema = `
PRAGMA fullfsync = on;
PRAGMA journal_size_limit = 4194304;
BEGIN;
CREATE TABLE IF NOT EXISTS objects (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS holders (id INTEGER PRIMARY KEY, name TEXT UNIQUE, session TEXT NOT NULL, used INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS refs (holder INTEGER REFERENCES holders (id) ON DELETE CASCADE, hash TEXT, PRIMARY KEY (holder, hash)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS files (
	holder INTEGER REFERENCES holders (id) ON DELETE CASCADE, path TEXT,
	mode INTEGER, hash TEXT, gap TEXT, size INTEGER, modified INTEGER, changed INTEGER, inode INTEGER, unsure INTEGER,
	PRIMARY KEY (holder, path)) WITHOUT ROWID;
COMMIT;`

// batchSize is how many bytes of objects wait in memory for a commit.
const batchSize = 4 << 20

var errExpired = errors.New("its saved content has left the checkpoint store")

// store keeps each content once, compressed, for all workspaces. It opens at first use.
type store struct {
	path  string
	limit int64
	// turns is shared by the turns of all workspaces. Whoever deletes objects has it alone.
	turns sync.RWMutex

	mu      sync.Mutex
	db      *sql.DB
	waiting map[string][]byte
	size    int         // of waiting
	grown   atomic.Bool // since the last tidy
	damaged atomic.Bool // it is to be mended
}

func (s *store) open() error {
	if s.db != nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return err
	}
	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(s.path)+
		"?_auto_vacuum=full&_journal_mode=WAL&_sync=FULL&_secure_delete=on&_foreign_keys=on&_busy_timeout=5000&_cache_size=-512")
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	if _, err := db.Exec(schema); err != nil {
		return errors.Join(fmt.Errorf("%s: %w", s.path, err), db.Close())
	}
	s.db = db
	return nil
}

func (s *store) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		s.db.Close()
	}
}

// use runs f with the store to itself.
func (s *store) use(f func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.open(); err != nil {
		return err
	}
	return f()
}

// versionOf describes a file without storing it.
func versionOf(f *disk.File) *event.FileVersion {
	if f == nil {
		return nil
	}
	v := &event.FileVersion{Mode: f.Mode}
	if !f.Mode.IsDir() {
		v.Hash = disk.Hash(f.Content)
	}
	return v
}

// put adds content under its hash. It is safe once the next commit has returned.
func (s *store) put(hash string, content []byte) error {
	packed := append([]byte(nil), s2.Encode(nil, content)...) // without the spare room
	return s.use(func() error {
		if s.size >= batchSize { // before it grows, so that a full disk does not fill memory too
			if err := s.write(nil); err != nil {
				return err
			}
		}
		if s.waiting == nil {
			s.waiting = map[string][]byte{}
		}
		s.waiting[hash], s.size = packed, s.size+len(packed)
		return nil
	})
}

// keep is put for a file, which may be nothing or a folder.
func (s *store) keep(f *disk.File) (*event.FileVersion, error) {
	v := versionOf(f)
	if v == nil || v.Hash == "" {
		return v, nil
	}
	return v, s.put(v.Hash, f.Content)
}

// load is the inverse of keep.
func (s *store) load(v *event.FileVersion) (*disk.File, error) {
	if v == nil {
		return nil, nil
	}
	f := &disk.File{Mode: v.Mode}
	if v.Hash == "" {
		return f, nil
	}
	var packed []byte
	err := s.use(func() error { return s.db.QueryRow(`SELECT data FROM objects WHERE hash = ?`, v.Hash).Scan(&packed) })
	if errors.Is(err, sql.ErrNoRows) {
		return nil, errExpired
	} else if err != nil {
		return nil, fmt.Errorf("the checkpoint store cannot be read (%s)", disk.Cause(err))
	}
	if size, err := s2.DecodedLen(packed); err == nil && size <= disk.MaxFile {
		f.Content, _ = s2.Decode(nil, packed) // the hash tells
	}
	if disk.Hash(f.Content) != v.Hash {
		return nil, errors.New("its saved content is damaged")
	}
	return f, nil
}

// sides loads both versions of a change.
func (s *store) sides(c event.FileChange) (before, after *disk.File, err error) {
	if before, err = s.load(c.Before); err == nil {
		after, err = s.load(c.After)
	}
	return before, after, err
}

// commit stores the waiting objects and what more does, all or nothing, and syncs.
func (s *store) commit(more func(*sql.Tx) error) error {
	return s.use(func() error { return s.write(more) })
}

func (s *store) write(more func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	// A copy that differs may be a damaged one.
	insert, err := tx.Prepare(`INSERT INTO objects VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data WHERE data != excluded.data`)
	if err != nil {
		return err
	}
	for hash, packed := range s.waiting {
		if _, err := insert.Exec(hash, packed); err != nil {
			return err
		}
	}
	if more != nil {
		if err := more(tx); err != nil {
			return err
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	s.waiting, s.size = nil, 0
	s.grown.Store(true)
	return nil
}

// holder returns the id of a holder, which it makes if need be, and counts it as just used.
func holder(tx *sql.Tx, name, session string) (id int64, err error) {
	err = tx.QueryRow(`INSERT INTO holders (name, session, used) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET used = excluded.used RETURNING id`, name, session, time.Now().UnixNano()).Scan(&id)
	return id, err
}

// hold commits, and keeps both sides of the changes for the session's event with this id.
func (s *store) hold(session, id string, changes []event.FileChange) error {
	return s.commit(func(tx *sql.Tx) error {
		id, err := holder(tx, id, session)
		if err != nil {
			return err
		}
		insert, err := tx.Prepare(`INSERT OR IGNORE INTO refs VALUES (?, ?)`)
		if err != nil {
			return err
		}
		for _, c := range changes {
			for _, v := range [...]*event.FileVersion{c.Before, c.After} {
				if v != nil && err == nil {
					_, err = insert.Exec(id, v.Hash)
				}
			}
		}
		return err
	})
}
