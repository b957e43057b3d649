package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	quick "github.com/segmentio/encoding/json"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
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
	filter := ` AND seq <= ?2`
	if q.Type != "" {
		filter += ` AND ` + among(q.Type)
	}
	from := func(source string) string { return `SELECT seq, ` + rendered + ` FROM ` + source + filter }
	if q.Session == "" {
		return s.fill(page, pageSize, from(`events WHERE seq > ?1`)+` ORDER BY seq`, q.After, page.Scanned)
	}
	// SQLite merges these without sorting, and so stops with the page. The view `places` would give the second two lower bounds, of which it uses one.
	filed := from(`filed CROSS JOIN events USING (seq, session) WHERE session = ?3 AND seq > ?1`)
	since := from(`events WHERE session = ?3 AND seq > max(?1, (SELECT seq FROM last_filed))`)
	return s.fill(page, pageSize, filed+` UNION ALL `+since+` ORDER BY 1`, q.After, page.Scanned, q.Session)
}

func (s *Store) pick(_ context.Context, req api.PickRequest) (api.Page, error) {
	const query = `SELECT seq, ` + line + ` FROM events WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq`
	return s.fill(api.Page{Head: s.head.Load()}, api.MaxMessage, query, string(event.JSON(req.Seqs)))
}

// fill adds a query's events to a page, until they come to a size.
func (s *Store) fill(page api.Page, size int, query string, args ...any) (api.Page, error) {
	rows, err := s.readers.Query(query, args...)
	if err != nil {
		return page, err
	}
	defer rows.Close()
	var seq int64
	var found []byte
	for rows.Next() {
		if err := rows.Scan(&seq, &found); err != nil {
			return page, err
		}
		if !quick.Valid(found) { // SQLite checks the structure of its pages, but not what they hold
			return page, garbled(seq)
		}
		page.Events = append(page.Events, found)
		if size -= len(found); size <= 0 {
			page.Scanned = seq
			break
		}
	}
	return page, rows.Err()
}

// measure reads the log in stretches, since a long read would hold up a scrub, and so the writer.
func (s *Store) measure(ctx context.Context, _ api.None) (api.LogSizes, error) {
	sizes := api.LogSizes{Sessions: map[string]int64{}}
	for after := int64(0); after < s.head.Load() && ctx.Err() == nil; after += scanLimit {
		var found []byte
		var stretch map[string]int64
		err := s.readers.QueryRow(`SELECT json_group_object(session, bytes) FROM (
			SELECT session, sum(coalesce(octet_length(body), (SELECT size FROM blobs WHERE hash = blob AND start = 0), 0)) AS bytes
			FROM events WHERE seq > ? AND seq <= ? GROUP BY session)`, after, after+scanLimit).Scan(&found)
		if err := cmp.Or(err, json.Unmarshal(found, &stretch)); err != nil {
			return sizes, err
		}
		for session, bytes := range stretch {
			sizes.Sessions[session] += bytes
		}
	}
	return sizes, ctx.Err()
}

// among is a condition made of names from the declarations, never from the request.
func among(list string) string {
	names, _ := api.Types(list) // the query has been validated
	return `type IN ('` + strings.Join(names, `','`) + `')`
}
