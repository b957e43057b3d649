// Package fulltext searches what was said and done in the sessions.
//
// The index is a projection in shards: one file for each stretch of the log. It only
// names candidates, which the log then confirms. A word cannot be taken out of a shard,
// so deleting a session removes the shards that it is in, and they are made again.
package fulltext

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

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
	// spent is set by much indexing, whose memory Go would take minutes to give back.
	spent *time.Timer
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
		if _, err := x.match(ctx, head, n, &matcher{}); err != nil {
			return last, err
		}
	}
	x.done.CompareAndSwap(done, last)
	return last, nil
}

func shardOf(seq int64) int64 { return seq / shardEvents }

// match returns, in order, the ids of the nth shard's passages that m finds.
// On the way it makes whatever the shard lacks up to head.
func (x *Index) match(ctx context.Context, head api.Head, n int64, m *matcher) (ids []int64, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	s := openShard(filepath.Join(x.dir, fmt.Sprintf("%d.db", n)))
	defer s.close()
	start := max(0, n*shardEvents-1)
	if s.last(start) > head.Seq { // another search may have got there first
		if head, err = api.ReadHead.Insist(ctx, x.conn, api.None{}); err != nil {
			return nil, err
		}
	}
	origin, end, reached := originOf(head.Log), min(head.Seq, (n+1)*shardEvents-1), start
	s.gather(end)
	s.cut(func(g segment) bool {
		if g.Origin != origin || g.After != reached || g.Last > end {
			return false
		}
		found, err := m.match(g)
		ids, reached = append(ids, found...), g.Last
		return err == nil
	})
	if end-s.last(start) >= backlog {
		defer x.freeSoon()
	}
	err = x.read(ctx, newDraft(origin, s.last(start)), end, func(sealed []byte) error {
		g, err := s.add(sealed)
		if err != nil {
			return err
		}
		found, err := m.match(g)
		ids = append(ids, found...)
		return err
	})
	return ids, err
}

// freeSoon leaves the memory to the next shard, if one follows at once.
func (x *Index) freeSoon() {
	if x.spent != nil {
		x.spent.Stop()
	}
	x.spent = time.AfterFunc(time.Second, debug.FreeOSMemory)
}

// read goes on from an empty draft up to end, and gives each segment to take.
func (x *Index) read(ctx context.Context, d *draft, end int64, take func(sealed []byte) error) error {
	if d.After == end {
		return nil
	}
	f, err := eventlog.Follow(x.conn, api.Query{After: d.After, Type: searchedTypes()})
	if err != nil {
		return err
	}
	defer f.Close()
	pages := make(chan []passage, 2)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { // so that the next page is read while this one is indexed
		defer close(pages)
		for f.Cursor() < end {
			records, err := f.Next(ctx)
			if err != nil {
				return err
			}
			select {
			case pages <- passages(slices.DeleteFunc(records, func(r eventlog.Record) bool { return r.Seq() > end })):
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
		return nil
	})
	group.Go(func() error {
		for page := range pages {
			for _, p := range page {
				if d.full() && p.seq() > d.lastID>>placeBits {
					if err := take(d.seal(p.seq() - 1)); err != nil {
						return err
					}
				}
				d.add(p)
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return take(d.seal(end))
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
		path := filepath.Join(x.dir, file.Name())
		s := openShard(path)
		holds := s.mayHold(ref.Session)
		if s.close(); holds {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return api.None{}, err
}
