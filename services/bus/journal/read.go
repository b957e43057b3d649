package journal

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
)

const (
	// pageSize leaves room for one more event within a single NATS message.
	pageSize = 256 << 10
	// scanLimit bounds the work of one read whose filter matches little.
	scanLimit = 100_000
)

func (s *Store) read(_ context.Context, q api.Query) (api.Page, error) {
	page := api.Page{Head: s.head.Load()}
	if page.Scanned = page.Head; q.After >= page.Head {
		return page, nil
	}
	if q.Session == "" {
		page.Scanned = min(page.Head, q.After+scanLimit)
	}
	query, args := `SELECT seq, `+line+` FROM events WHERE seq > ? AND seq <= ?`, []any{q.After, page.Scanned}
	if q.Session != "" {
		query, args = query+` AND session = ?`, append(args, q.Session)
	}
	if types, _ := q.Types(); types != nil { // names from the declarations, never from the request
		query += ` AND type IN ('` + strings.Join(types, `','`) + `')`
	}
	// With a context that can end, the driver starts a goroutine for each row.
	rows, err := s.readers.Query(query+` ORDER BY seq`, args...)
	if err != nil {
		return page, err
	}
	defer rows.Close()
	for size := 0; rows.Next(); {
		var seq int64
		var found string
		if err := rows.Scan(&seq, &found); err != nil {
			return page, err
		}
		page.Events = append(page.Events, json.RawMessage(found))
		if size += len(found); size >= pageSize {
			page.Scanned = seq
			break
		}
	}
	return page, rows.Err()
}
