// Package fulltext searches what was said and done in the sessions.
//
// The index is a projection in shards: one SQLite file for each stretch of the
// log. A word cannot be taken out of FTS4 once its text is gone, so deleting a
// session removes the shards that it is in, and they are made again.
package fulltext

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const (
	shardEvents = 1 << 15
	// Run indexes only once so many events wait, and the log has been quiet for so long.
	backlog, quiet = 2000, 10 * time.Second
)

// Index is a folder of shards. A search first brings those that it reads up to date.
type Index struct {
	conn *api.Conn
	dir  string
	mu   sync.Mutex   // held from reading the log until that is stored, so that Erase misses nothing
	done atomic.Int64 // the seq up to which Run knows all shards to be made
}

// New returns the index in dir. It touches nothing until it is used.
func New(conn *api.Conn, dir string) *Index { return &Index{conn: conn, dir: dir} }

// Run keeps a search's share of the indexing small.
func (x *Index) Run(ctx context.Context, log *slog.Logger) error {
	for last := int64(0); api.Sleep(ctx, quiet) == nil; {
		var err error
		if last, err = x.workOff(ctx, last); err != nil && ctx.Err() == nil {
			log.Warn("search index not updated", "error", err)
		}
	}
	return nil
}

// workOff indexes a backlog for as long as the log ends at last. It returns where the log ends.
func (x *Index) workOff(ctx context.Context, last int64) (int64, error) {
	done := min(x.done.Load(), last)
	for n := shardOf(last); n >= shardOf(done); n-- {
		head, err := api.ReadHead.Insist(ctx, x.conn, api.None{})
		if err != nil || head.Seq != last || last-done < backlog {
			return head.Seq, err
		}
		if err := x.use(ctx, head, n, func(shard) error { return nil }); err != nil {
			return last, err
		}
	}
	x.done.CompareAndSwap(done, last)
	debug.FreeOSMemory()
	return last, nil
}

func shardOf(seq int64) int64 { return seq / shardEvents }

// errForeign means that a shard was made from another log, or from a later state of this one.
var errForeign = errors.New("the search index is of another log")

// use gives read the nth shard, complete up to head. One that is damaged is made again.
func (x *Index) use(ctx context.Context, head api.Head, n int64, read func(shard) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	path := filepath.Join(x.dir, fmt.Sprintf("%d.db", n))
	attempt := func(s shard) error {
		if err := x.update(ctx, s, head, n); err != nil {
			return err
		}
		return read(s)
	}
	err := withShard(path, attempt)
	if _, remote := errors.AsType[*api.Error](err); err == nil || remote || ctx.Err() != nil {
		return err
	}
	if err := discard(path); err != nil {
		return err
	}
	return withShard(path, attempt)
}

func (x *Index) update(ctx context.Context, s shard, head api.Head, n int64) error {
	log, cursor, err := s.progress()
	if err == nil && cursor > head.Seq { // another search may have got there first
		head, err = api.ReadHead.Insist(ctx, x.conn, api.None{})
	}
	end := min(head.Seq, (n+1)*shardEvents-1)
	switch {
	case err != nil:
		return err
	case log != "" && log != head.Log || cursor > head.Seq:
		return errForeign
	case cursor == end:
		return nil
	}
	f, err := eventlog.Follow(x.conn, api.Query{After: max(cursor, n*shardEvents-1), Type: searchedTypes()})
	if err != nil {
		return err
	}
	defer f.Close()
	return s.extend(head.Log, func(add func(passage) error) (int64, error) {
		for f.Cursor() < end {
			records, err := f.Next(ctx)
			for _, r := range records {
				for _, p := range passages(r, func(id int64) bool { return id>>placeBits <= end }) {
					err = cmp.Or(err, add(p))
				}
			}
			if err != nil {
				return 0, err
			}
		}
		return end, nil
	})
}

// Erase removes every shard that may hold a word of the session, whose bodies the log must have erased.
func (x *Index) Erase(_ context.Context, ref api.SessionRef) (api.None, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	defer x.done.Store(0)
	files, err := os.ReadDir(x.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return api.None{}, nil
	}
	for _, file := range files {
		path := strings.TrimSuffix(filepath.Join(x.dir, file.Name()), "-journal")
		var ids []int64
		// A write that was cut short may have left words that no search finds.
		if _, torn := os.Stat(path + "-journal"); torn == nil || withShard(path, func(s shard) (err error) {
			ids, err = s.match(sessionWord(ref.Session), math.MaxInt64, 1)
			return err
		}) != nil || len(ids) > 0 {
			err = errors.Join(err, discard(path))
		}
	}
	return api.None{}, err
}
