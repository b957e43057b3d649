package eventlog

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
)

// Fold describes a state that is computed from events.
type Fold[S any] struct {
	Name    string   // of its file
	Version int      // a saved state of another version is rebuilt
	Types   []string // the events that Apply needs; it also gets session.deleted
	Bare    []string // those of them whose bodies it does not need
	New     func() S // the state of an empty log; it must survive encoding/json
	Apply   func(state S, e event.Event, payload any)
}

// Projection keeps a Fold up to date, and saves it with its cursor so that
// start-up does not read the whole log. The file may be deleted at any time.
type Projection[S any] struct {
	fold Fold[S]
	conn *api.Conn
	path string

	wanted chan struct{} // someone needs the state

	mu       sync.Mutex
	saved    snapshot[S]
	advanced chan struct{} // closed and replaced whenever the cursor moves
}

const (
	saveEvery = 30 * time.Second
	// loadAfter lets a command that neither reads a state nor changes it end without paying for it.
	loadAfter = 500 * time.Millisecond
)

// Project returns a projection that is empty until Run is called.
func Project[S any](conn *api.Conn, dir home.Dir, fold Fold[S]) *Projection[S] {
	return &Projection[S]{
		fold: fold, conn: conn, path: dir.Path("projections", fold.Name+".json"),
		saved: snapshot[S]{Cursor: -1}, advanced: make(chan struct{}), wanted: make(chan struct{}, 1),
	}
}

// Run follows the log until ctx ends.
func (p *Projection[S]) Run(ctx context.Context) error {
	err := p.follow(ctx)
	if ctx.Err() != nil {
		return nil
	} else if api.Is(err, api.Damaged) { // it is the log's, whoever came upon it first
		return err
	}
	return fmt.Errorf("projection %s: %w", p.fold.Name, err)
}

func (p *Projection[S]) follow(ctx context.Context) error {
	if err := p.awaitUse(ctx); err != nil {
		return err
	}
	head, err := api.ReadHead.Insist(ctx, p.conn, api.None{})
	if err != nil {
		return err
	}
	start := p.load(head)
	p.update(func() { p.saved = start })
	types := strings.Join(p.fold.Types, ",") + "," + event.TypeSessionDeleted
	f, err := Follow(p.conn, api.Query{After: start.Cursor, Type: types, Bare: strings.Join(p.fold.Bare, ",")})
	if err != nil {
		return err
	}
	defer f.Close()
	savedCursor, savedAt, deleted := start.Cursor, time.Now(), false
	for {
		records, err := f.Next(ctx)
		p.update(func() {
			for _, r := range records {
				// The journal stores only events that decode.
				if e, payload, err := r.Decode(); err == nil {
					p.fold.Apply(p.saved.State, e, payload)
					deleted = deleted || e.Type == event.TypeSessionDeleted
				}
			}
			p.saved.Cursor = f.Cursor()
		})
		if f.Cursor() != savedCursor && (err != nil || deleted && f.CaughtUp() || time.Since(savedAt) > saveEvery) {
			p.save()
			savedCursor, savedAt, deleted = f.Cursor(), time.Now(), false
		}
		if err != nil {
			return err
		}
	}
}

func (p *Projection[S]) awaitUse(ctx context.Context) error {
	committed := make(chan *nats.Msg, 1)
	defer p.conn.SubscribeChan(api.CommitSubject, committed)()
	select {
	case <-p.wanted:
	case <-committed:
	case <-time.After(loadAfter):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (p *Projection[S]) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	close(p.advanced)
	p.advanced = make(chan struct{})
}

// load returns the saved state if it is whole and belongs to this log, and else an empty one.
func (p *Projection[S]) load(head api.Head) snapshot[S] {
	s := snapshot[S]{State: p.fold.New()}
	data, err := os.ReadFile(p.path)
	if err == nil && intact(data) && event.Unmarshal(data, &s) == nil && s.Version == p.fold.Version && s.Log == head.Log && s.Cursor <= head.Seq {
		return s
	}
	return snapshot[S]{Version: p.fold.Version, Log: head.Log, State: p.fold.New()}
}

// save ignores failures, and needs no atomic write: a missing or torn file only costs a replay.
func (p *Projection[S]) save() {
	p.mu.Lock()
	data := p.saved.encode()
	p.mu.Unlock()
	_ = os.MkdirAll(filepath.Dir(p.path), 0o700)
	_ = os.WriteFile(p.path, data, 0o600)
}

// View calls read with a state that includes every event stored before the
// call. The state must not be changed, nor kept after read returns.
func (p *Projection[S]) View(ctx context.Context, read func(state S, cursor int64)) error {
	head, err := api.ReadHead.Insist(ctx, p.conn, api.None{})
	if err != nil {
		return err
	}
	return p.ViewAt(ctx, head.Seq, read)
}

// ViewAt is View for a caller that knows the seq which the state must include.
func (p *Projection[S]) ViewAt(ctx context.Context, seq int64, read func(state S, cursor int64)) error {
	for {
		p.mu.Lock()
		if p.saved.Cursor >= seq {
			defer p.mu.Unlock()
			read(p.saved.State, p.saved.Cursor)
			return nil
		}
		advanced := p.advanced
		p.mu.Unlock()
		select {
		case p.wanted <- struct{}{}:
		case <-advanced:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
