// Package subscriber gives a named consumer its events in order and at least
// once, and keeps its position while it is down. A position is a file and not
// an event, or a subscriber to everything would feed on its own progress.
package subscriber

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/home"
)

const firstWait, longestWait = 250 * time.Millisecond, time.Minute

// Subscription says who follows what.
type Subscription struct {
	Name, Type, Session string
	// After is where a new name starts. If it is nil, that is the log's end.
	After *int64
	// Handle is tried, with growing waits, until it succeeds.
	Handle func(context.Context, eventlog.Record) error
	// Started, if set, is told the position once it is safe on disk.
	Started func(cursor int64)
}

// Run follows until ctx ends. Only one process at a time can run a name.
func Run(ctx context.Context, conn *api.Conn, dir home.Dir, s Subscription) error {
	release, err := lock(ctx, dir, s.Name)
	if err != nil {
		return err
	}
	defer release()
	p, err := s.start(ctx, conn, dir)
	if err != nil {
		return err
	}
	f, err := eventlog.Follow(conn, p.query())
	if err != nil {
		return err
	}
	defer f.Close()
	if err := p.save(dir); err != nil {
		return err
	}
	if s.Started != nil {
		s.Started(p.Cursor)
	}
	for {
		records, err := f.Next(ctx)
		if err != nil { // what did not match need not be scanned again
			p.Cursor = f.Cursor()
			return errors.Join(err, p.save(dir))
		}
		for _, r := range records {
			if err := s.deliver(ctx, dir, p, r); err != nil {
				return err
			}
		}
	}
}

func (s Subscription) start(ctx context.Context, conn *api.Conn, dir home.Dir) (*position, error) {
	head, err := api.ReadHead.Insist(ctx, conn, api.None{})
	if err != nil {
		return nil, err
	}
	p, err := load(dir, s.Name)
	switch isNew := errors.Is(err, fs.ErrNotExist); {
	case isNew && s.After != nil:
		p.Cursor = *s.After
	case isNew:
		p.Cursor = head.Seq
	case err != nil:
		return nil, err
	case p.Log != head.Log: // the log was replaced, so all of it is news
		p.Cursor = 0
	}
	// A log that was restored from a backup may end before the position.
	p.Name, p.Type, p.Session, p.Log, p.Cursor = s.Name, s.Type, s.Session, head.Log, min(p.Cursor, head.Seq)
	return p, nil
}

func (s Subscription) deliver(ctx context.Context, dir home.Dir, p *position, r eventlog.Record) error {
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		err := s.Handle(ctx, r)
		switch p.Failing = err != nil; {
		case err == nil:
			p.Cursor = r.Seq()
			return p.save(dir)
		case ctx.Err() != nil:
			return context.Cause(ctx)
		}
		p.Error, p.ErrorAt = err.Error(), time.Now().UTC()
		if err := errors.Join(p.save(dir), api.Sleep(ctx, wait)); err != nil {
			return err
		}
	}
}
