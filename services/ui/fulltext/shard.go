package fulltext

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/muyu-harness/muyu/shared/event"
)

// The table keeps no text, only where each word is.
const schema = `
	CREATE TABLE IF NOT EXISTS progress (log TEXT NOT NULL, cursor INTEGER NOT NULL);
	CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts4(words, content="", matchinfo=fts3, order=desc)`

// shard is an open file of the index.
type shard struct{ *sql.DB }

// withShard opens a file for as long as use takes, so an idle index holds no memory.
func withShard(path string, use func(shard) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(path)+"?_cache_size=-512&_mutex=no")
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.Exec(schema); err != nil {
		return err
	}
	return use(shard{db})
}

// discard removes a shard, and the journal of a write to it that a crash cut short.
func discard(path string) error {
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+"-journal"))
}

// progress tells which log the shard is of, and how far it has read.
func (s shard) progress() (log string, cursor int64, err error) {
	if err = s.QueryRow(`SELECT log, cursor FROM progress`).Scan(&log, &cursor); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return log, cursor, err
}

// extend stores what read adds, and the cursor that it returns, together or not at all.
func (s shard) extend(log string, read func(add func(passage) error) (int64, error)) error {
	tx, err := s.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	insert, err := tx.Prepare(`INSERT INTO passages (docid, words) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	cursor, err := read(func(p passage) error {
		_, err := insert.Exec(p.id, words(p.text)+sessionWord(p.session))
		return err
	})
	if err == nil {
		_, err = tx.Exec(`REPLACE INTO progress (rowid, log, cursor) VALUES (1, ?, ?)`, log, cursor)
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

// sessionWord marks a session's passages. No text or query gives a word with that first character.
func sessionWord(session string) string { return "§" + event.ProjectID(session) }

// match returns the ids below a bound of the passages that match, the highest first.
func (s shard) match(expression string, below int64, limit int) (ids []int64, err error) {
	rows, err := s.Query(`SELECT docid FROM passages WHERE passages MATCH ? AND docid <= ? ORDER BY docid DESC LIMIT ?`, expression, below-1, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
