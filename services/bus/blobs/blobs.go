// Package blobs keeps large bodies in the log's database, once each, in chunks that fit a message.
package blobs

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/muyu-harness/muyu/shared/api"
)

// Threshold is the size above which a body becomes a blob.
const Threshold = 64 << 10

const chunkSize = 256 << 10

// ErrAltered is what Verify finds.
var ErrAltered = errors.New("a large body does not match its hash")

// Put stores content under its hash, within the transaction that db has open. It is idempotent.
func Put(db *sql.DB, hash string, content []byte) error {
	for start := 0; start < len(content); start += chunkSize {
		_, err := db.Exec(`INSERT OR IGNORE INTO blobs (hash, start, size, chunk) VALUES (?, ?, ?, ?)`,
			hash, start, len(content), content[start:min(start+chunkSize, len(content))])
		if err != nil {
			return err
		}
	}
	return nil
}

// Erase empties the blobs that only the session refers to. Their rows stay:
// removing one makes SQLite move its neighbours, and leave copies of them behind.
func Erase(db *sql.DB, session string) error {
	_, err := db.Exec(`UPDATE blobs SET hash = NULL, chunk = x''
		WHERE hash IN (SELECT blob FROM events WHERE seq IN (SELECT seq FROM places WHERE session = ?1))
		AND NOT EXISTS (SELECT 1 FROM events WHERE blob = hash AND session != ?1)`, session)
	return err
}

// Read returns a blob from an offset to the end of that chunk.
func Read(ctx context.Context, db *sql.DB, req api.BlobRequest) (api.BlobChunk, error) {
	var c api.BlobChunk
	within := req.Offset % chunkSize
	err := db.QueryRowContext(ctx, `SELECT size, chunk FROM blobs WHERE hash = ? AND start = ?`, req.Blob, req.Offset-within).Scan(&c.Size, &c.Data)
	if errors.Is(err, sql.ErrNoRows) || err == nil && (req.Offset < 0 || req.Offset >= c.Size) {
		return c, api.Errorf(api.NotFound, "there is no blob %q with a byte at offset %d", req.Blob, req.Offset)
	} else if err != nil {
		return c, err
	}
	c.Data = c.Data[within:]
	return c, nil
}

// Verify reads every blob, and fails at one that is not what its hash says.
func Verify(ctx context.Context, db *sql.DB) error {
	rows, err := db.QueryContext(ctx, `SELECT hash, start + length(chunk) >= size, chunk FROM blobs WHERE hash IS NOT NULL ORDER BY hash, start`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for sum := sha256.New(); rows.Next(); {
		var hash string
		var last bool
		var chunk sql.RawBytes
		if err := rows.Scan(&hash, &last, &chunk); err != nil {
			return err
		}
		if sum.Write(chunk); last {
			if hex.EncodeToString(sum.Sum(nil)) != hash {
				return fmt.Errorf("%w: %s", ErrAltered, hash)
			}
			sum.Reset()
		}
	}
	return rows.Err()
}
