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
	rendered := line
	if q.Bare != "" {
		rendered = `iif(` + among(q.Bare) + `, ` + bareLine + `, ` + line + `)`
	}
	query, args := `SELECT seq, `+rendered+` FROM events WHERE seq > ? AND seq <= ?`, []any{q.After, page.Scanned}
	if q.Session != "" {
		query, args = query+` AND session = ?`, append(args, q.Session)
	}
	if q.Type != "" {
		query += ` AND ` + among(q.Type)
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

// among is a condition made of names from the declarations, never from the request.
func among(list string) string {
	names, _ := api.Types(list) // the query has been validated
	return `type IN ('` + strings.Join(names, `','`) + `')`
}
