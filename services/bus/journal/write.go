package journal

import (
	"cmp"
	"database/sql"
	"errors"
	"time"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// stored is a new row.
type stored struct {
	seq           int64
	session, kind string
	bare, ending  string // its line, cut before the body or blob
}

// tx is the transaction that a group of requests shares. A request that is
// refused with an [api.Error] leaves no trace; any other error spoils the group.
type tx struct {
	*Store
	epoch   int64
	inserts int
}

// transact commits what work does, and returns the new rows.
func (s *Store) transact(work func(*tx) error) ([]stored, error) {
	if damage := s.damage.Load(); damage != nil {
		return nil, damage
	}
	t := &tx{Store: s, epoch: s.epoch}
	_, err := s.begin.Exec()
	if err == nil {
		err = work(t)
	}
	var rows []stored
	if err == nil {
		rows, err = t.added()
	}
	if err == nil {
		_, err = s.commit.Exec()
	}
	if err != nil {
		_, _ = s.writer.Exec(`ROLLBACK`) // SQLite may have done so already
		return nil, s.failed(err)
	}
	if s.epoch = t.epoch; len(rows) > 0 {
		s.head.Store(rows[len(rows)-1].seq)
		writeMark(s.mark, s.head.Load())
	}
	return rows, nil
}

func (t *tx) added() (added []stored, err error) {
	rows, err := t.since.Query(t.head.Load())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	added = make([]stored, 0, t.inserts)
	for r := (&stored{}); rows.Next(); {
		if err := rows.Scan(&r.seq, &r.session, &r.kind, &r.bare, &r.ending); err != nil {
			return nil, err
		}
		added = append(added, *r)
	}
	return added, rows.Err()
}

func (t *tx) takeEpoch() (api.Epoch, error) {
	t.epoch++
	_, err := t.writer.Exec(`UPDATE log SET epoch = ?`, t.epoch)
	return api.Epoch{Epoch: t.epoch}, err
}

// appendAll stores all of the entries or none.
func (t *tx) appendAll(entries []entry, epoch int64) ([]api.Appended, error) {
	if epoch != 0 && epoch < t.epoch {
		return nil, api.Errorf(api.Stale, "a newer agent has taken over this log")
	}
	places := make([]api.Appended, len(entries))
	// One entry is refused before anything is written, and so needs no savepoint.
	savepoint := func(statement string) (err error) {
		if len(entries) > 1 {
			_, err = t.writer.Exec(statement)
		}
		return err
	}
	if err := savepoint(`SAVEPOINT batch`); err != nil {
		return nil, err
	}
	for i, e := range entries {
		var refusal error
		if places[i], refusal = t.append(e); refusal != nil {
			if err := savepoint(`ROLLBACK TO batch; RELEASE batch`); err != nil {
				return nil, err
			}
			return nil, refusal
		}
	}
	return places, savepoint(`RELEASE batch`)
}

func (t *tx) append(e entry) (api.Appended, error) {
	if err := t.checkCall(e); err != nil {
		return api.Appended{}, err
	}
	if err := t.checkStart(e); err != nil {
		return api.Appended{}, err
	}
	if e.Time.IsZero() {
		e.Time = time.Now() // not the transaction's, which may have begun before the event happened
	}
	var blob, body any
	if e.Blob != "" {
		blob = e.Blob
	} else if e.Body != nil {
		body = string(e.Body)
	}
	result, err := t.insert.Exec(e.ID, e.Time.UTC().Format("2006-01-02T15:04:05.000Z"), e.Type, e.V, e.Session, string(e.Data), blob, body)
	if err != nil {
		return api.Appended{}, err
	}
	// With this driver, neither count can fail.
	if inserted, _ := result.RowsAffected(); inserted == 0 {
		existing, err := t.find(e.ID)
		if existing == nil {
			return api.Appended{}, cmp.Or(err, error(damage("its index has event "+e.ID+", but its table does not")))
		}
		return api.Appended{Seq: existing.Seq, Existing: existing}, nil
	}
	seq, _ := result.LastInsertId()
	t.inserts++
	if err := t.putBlob(e); err != nil {
		return api.Appended{}, err
	}
	return api.Appended{Seq: seq}, t.erase(e)
}

// putBlob stores a new row's blob, unless its session is deleted and it was stored without one.
func (t *tx) putBlob(e entry) error {
	if e.Blob == "" {
		return nil
	}
	if row, err := t.find(e.ID); err != nil || row.Blob == "" {
		return err
	}
	return blobs.Put(t.writer, e.Blob, e.Body)
}

// find returns nil if no event has the id.
func (t *tx) find(id string) (*event.Event, error) {
	var found []byte
	if err := t.byID.QueryRow(id).Scan(&found); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var e event.Event
	if event.Unmarshal(found, &e) != nil {
		return nil, damage("event " + id + " is garbled")
	}
	return &e, nil
}
