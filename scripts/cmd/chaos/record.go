//go:build linux

package main

import (
	"errors"
	"fmt"
	"sync"
)

// guarantee is one thing that Muyu promises. As an error, it says which promise a failure breaks.
type guarantee string

func (g guarantee) Error() string { return string(g) }

const (
	nothingLost  guarantee = "no acknowledged event is lost or doubled"
	subscribed   guarantee = "subscribers saw the log, in order"
	ranOnce      guarantee = "no command ran twice, or unasked"
	oneResult    guarantee = "each call has exactly one result"
	firedOnce    guarantee = "no time or match fired twice"
	filesWhole   guarantee = "undo and redo left the files whole"
	noneLeft     guarantee = "no process is left"
	noCrash      guarantee = "no process crashed"
	continues    guarantee = "every session continues"
	intact       guarantee = "each database passes the integrity check"
	replays      guarantee = "each projection equals a fresh replay"
	allKindsSeen guarantee = "each kind of work occurred"
	flat         guarantee = "memory, goroutines and descriptors are flat"
)

// record is what the clients know, apart from the log.
type record struct {
	mu     sync.Mutex
	acks   []ack
	trees  map[string]tree // by workspace, as its user left it
	counts map[string]int
	broken map[guarantee][]string
}

// ack is a success that a client was told of. Its fact must be in the log once, at Seq or before.
type ack struct {
	fact
	seq int64 // 0 if the reply had none
}

// fact names an event as its client knows it.
type fact struct{ kind, session, subject string }

func newRecord() *record {
	return &record{trees: map[string]tree{}, counts: map[string]int{}, broken: map[guarantee][]string{}}
}

func (r *record) acknowledge(kind, session, subject string, seq int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.acks = append(r.acks, ack{fact{kind, session, subject}, seq})
}

func (r *record) leave(workspace string, files tree) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trees[workspace] = files
}

func (r *record) count(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.counts[what]++
}

func (r *record) counted(what string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.counts[what]
}

func (r *record) broke(g guarantee, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.broken[g] = append(r.broken[g], fmt.Sprintf(format, args...))
}

// breaks marks an error, if there is one, as a breach of g.
func (g guarantee) breaks(err error) error {
	if _, marked := errors.AsType[guarantee](err); err == nil || marked {
		return err
	}
	return fmt.Errorf("%w: %w", g, err)
}
