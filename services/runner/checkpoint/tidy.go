package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// inUse is what the open calls rely on, as JSON arrays.
type inUse struct {
	folders string // their stored scans must stay
	hashes  string // nothing in the store may refer to these yet
}

// delete runs f, which deletes from the store, between the turns of all workspaces.
func (r *Recorder) delete(f func(inUse) error) error {
	r.store.turns.Lock()
	defer r.store.turns.Unlock()
	folders, hashes := []string{}, []string{}
	for _, w := range r.loaded() {
		if len(w.open)+len(w.jobs) == 0 || w.index == nil {
			w.index = nil // it may name content that is about to go
			continue
		}
		folders = append(folders, scanName(w.folder))
		var entries []*entry
		for path := range w.index.dirty {
			entries = append(entries, w.index.entries[path])
		}
		for _, c := range w.open {
			entries = slices.AppendSeq(entries, maps.Values(c.before))
		}
		for _, e := range entries {
			if e != nil {
				hashes = append(hashes, e.hash)
			}
		}
	}
	return r.store.use(func() error {
		if len(r.store.waiting) > 0 {
			if err := r.store.write(nil); err != nil {
				return err
			}
		}
		return f(inUse{string(event.JSON(folders)), string(event.JSON(hashes))})
	})
}

func (r *Recorder) loaded() []*workspace {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Values(r.workspaces))
}

// tidy keeps the store within its limit. The caller must not have a turn.
func (r *Recorder) tidy() {
	if !r.store.grown.Swap(false) {
		return
	}
	var over bool
	err := r.store.use(func() (err error) {
		over, err = r.store.over(r.store.limit)
		return err
	})
	if over {
		err = r.delete(r.store.evict)
	}
	if err != nil {
		r.cfg.Log.Warn("checkpoint store not tidied", "error", err)
	}
}

func (s *store) over(limit int64) (bool, error) {
	var size int64
	err := s.db.QueryRow(`SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`).Scan(&size)
	return size > limit, err
}

// evict brings the store well below its limit: first by dropping what nothing
// holds, then the holders that were used longest ago. The newest step and the newest scan stay.
func (s *store) evict(keep inUse) error {
	for {
		err := s.collect(keep)
		if over, failed := s.over(s.limit * 3 / 4); !over || err != nil {
			return errors.Join(err, failed)
		}
		dropped, err := s.db.Exec(`DELETE FROM holders WHERE id IN (
			SELECT id FROM holders
			WHERE used NOT IN (SELECT max(used) FROM holders GROUP BY session = '') AND name NOT IN (SELECT value FROM json_each(?))
			ORDER BY used LIMIT (SELECT count(*) / 10 + 1 FROM holders))`, keep.folders)
		if err != nil {
			return err
		}
		if n, err := dropped.RowsAffected(); n == 0 {
			return err
		}
	}
}

// collect erases the objects that nothing holds, from the write-ahead log too.
func (s *store) collect(keep inUse) error {
	_, err := s.db.Exec(`DELETE FROM objects WHERE rowid IN (SELECT rowid FROM objects
		WHERE hash NOT IN (SELECT hash FROM refs UNION SELECT hash FROM files UNION SELECT value FROM json_each(?)))`, keep.hashes)
	var busy, frames, copied int
	if err == nil { // it reports another program's read in its answer, not as an error
		err = s.db.QueryRow(`PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &copied)
	}
	if busy != 0 {
		return fmt.Errorf("another program is reading %s; close it", s.path)
	}
	return err
}

// erase removes all that a session put in the store. The last scans forget
// its files too: the next one captures afresh those that are still there.
func (r *Recorder) erase(_ context.Context, req api.SessionRef) (api.None, error) {
	if !event.ValidName(req.Session) {
		return api.None{}, api.Errorf(api.Invalid, `"session" must be %s`, event.NameRule)
	}
	r.mu.Lock()
	err := r.admit()
	r.mu.Unlock()
	if err != nil {
		return api.None{}, err
	}
	defer r.running.Done()
	its := func(call api.Call) bool { return call.Session == req.Session || call.Root == req.Session }
	for _, w := range r.loaded() {
		w.enqueue().do(func() { // the scan after its last call may still be under way
			w.jobs = slices.DeleteFunc(w.jobs, its)
			w.unswept = slices.DeleteFunc(w.unswept, func(c *watch) bool { return its(c.call) })
		})
	}
	r.markers.remove(callsMarker(req.Session))
	err = r.delete(func(keep inUse) error {
		_, err := r.store.db.Exec(`DELETE FROM files
			WHERE (hash = '' OR hash IN (SELECT hash FROM refs JOIN holders ON holder = id WHERE session = ?))
			AND holder NOT IN (SELECT id FROM holders WHERE name IN (SELECT value FROM json_each(?)))`, req.Session, keep.folders)
		if err == nil {
			_, err = r.store.db.Exec(`DELETE FROM holders WHERE session = ?`, req.Session)
		}
		return errors.Join(err, r.store.collect(keep))
	})
	if r.store.suspect(err); r.mend() {
		err = nil
	}
	return api.None{}, errors.Join(err, r.store.dropDamaged())
}
