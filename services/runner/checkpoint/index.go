package checkpoint

import (
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/event"
)

// entry is a path as a scan found it. A nil *entry is nothing.
type entry struct {
	disk.Stamp
	hash   string
	gap    event.Gap // why its content, or all below it, is not captured
	mode   fs.FileMode
	unsure bool  // it was read so soon after a change that a further one might not show in the stamp
	scan   int16 // the last that saw it
}

// same reports whether nothing happened that a person would call a change.
func (e *entry) same(o *entry) bool {
	if e == nil || o == nil {
		return e == o
	}
	return e.mode == o.mode && e.hash == o.hash && e.gap == o.gap && (e.gap == "" || e.Size == o.Size && e.Modified == o.Modified)
}

func (e *entry) missing() event.Gap {
	if e == nil {
		return ""
	}
	return e.gap
}

func (e *entry) version() *event.FileVersion {
	if e == nil {
		return nil
	}
	return &event.FileVersion{Mode: e.mode, Hash: e.hash}
}

// index is a workspace as last scanned, by path. The store has the content of its files.
type index struct {
	entries map[string]*entry
	dirty   map[string]bool // the paths whose rows are out of date
	stored  bool            // the store has a whole scan, if an older one
	due     bool            // some of dirty matter; a new stamp alone is not worth a write
	scans   int16
}

// scanName names the holder of a folder's last scan. That outlives the folder's sessions, so it does not tell the path.
func scanName(folder string) string { return disk.Hash([]byte(folder)) }

func (s *store) loadIndex(folder string) (*index, error) {
	x := &index{entries: map[string]*entry{}, dirty: map[string]bool{}, due: true}
	return x, s.use(func() error {
		var id int64
		if err := s.db.QueryRow(`SELECT id FROM holders WHERE name = ?`, scanName(folder)).Scan(&id); errors.Is(err, sql.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		x.stored = true
		rows, err := s.db.Query(`SELECT path, mode, hash, gap, size, modified, changed, inode, unsure FROM files WHERE holder = ?`, id)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var path, gap string
			var mode int64
			e := &entry{}
			if err := rows.Scan(&path, &mode, &e.hash, &gap, &e.Size, &e.Modified, &e.Changed, &e.Inode, &e.unsure); err != nil {
				return err
			}
			e.mode, e.gap, x.entries[path] = fs.FileMode(mode), event.Gap(gap), e
		}
		return rows.Err()
	})
}

func (s *store) saveIndex(folder string, x *index) error {
	if !x.due {
		return nil
	}
	err := s.commit(func(tx *sql.Tx) error {
		id, err := holder(tx, scanName(folder), "")
		if err != nil {
			return err
		}
		insert, err := tx.Prepare(`INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
		if err != nil {
			return err
		}
		for _, path := range slices.Sorted(maps.Keys(x.dirty)) {
			if e := x.entries[path]; e == nil {
				_, err = tx.Exec(`DELETE FROM files WHERE holder = ? AND path = ?`, id, path)
			} else {
				_, err = insert.Exec(id, path, int64(e.mode), e.hash, string(e.gap), e.Size, e.Modified, e.Changed, e.Inode, e.unsure)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		x.dirty, x.stored, x.due = map[string]bool{}, true, false
	}
	return err
}
