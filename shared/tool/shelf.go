package tool

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Shelf is a worker whose tools come and go. A change leaves the calls under way alone.
type Shelf struct {
	ctx           context.Context
	worker        *worker
	stopReporting context.CancelFunc

	announcing sync.Mutex // an older offer must not overtake a newer one
	mu         sync.Mutex
	offer      api.Announcement
	tools      map[string]Tool // all that were ever on it
}

// NewShelf returns an empty shelf, which takes calls until ctx ends. The caller must call Serve.
func NewShelf(ctx context.Context, conn *api.Conn, log *slog.Logger, offer api.Announcement) *Shelf {
	reporting, stopReporting := context.WithCancel(context.WithoutCancel(ctx))
	w := &worker{
		conn: conn, log: log, name: offer.Worker, incarnation: event.NewID(),
		reporting: reporting, cancels: map[string]context.CancelFunc{}, writers: map[string]chan struct{}{},
	}
	api.CheckWorker.At(offer.Worker).Handle(conn, w.check)
	return &Shelf{ctx: ctx, worker: w, stopReporting: stopReporting, offer: offer, tools: map[string]Tool{}}
}

// Stock replaces the tools. A session that still has a withdrawn one is told so when it calls it.
func (s *Shelf) Stock(tools []Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spec := range s.offer.Tools {
		s.tools[spec.Name] = Tool{ToolSpec: spec, Run: withdrawn}
	}
	s.offer.Tools = nil
	for _, t := range tools {
		if _, served := s.tools[t.Name]; !served {
			api.OfferCall.At(api.ToolAt(t.Name, s.offer.Runner)).Handle(s.worker.conn, func(_ context.Context, call api.Call) (api.None, error) {
				s.mu.Lock()
				defer s.mu.Unlock()
				s.worker.accept(s.ctx, s.tools[t.Name], call)
				return api.None{}, nil
			})
		}
		s.tools[t.Name], s.offer.Tools = t, append(s.offer.Tools, t.ToolSpec)
	}
}

func withdrawn(_ context.Context, call api.Call) Result {
	return Fail("withdrawn", "%s is no longer offered; do without it", call.Tool)
}

// Announce returns once the agent knows the present tools.
func (s *Shelf) Announce() error {
	s.announcing.Lock()
	defer s.announcing.Unlock()
	s.mu.Lock()
	offer := s.offer
	s.mu.Unlock()
	_, err := api.AnnounceWorker.Insist(s.ctx, s.worker.conn, offer)
	return err
}

// Serve announces whenever the agent may not know the tools. It returns once its
// calls have stopped, after the shelf's context has ended or its offer was refused.
func (s *Shelf) Serve() (refusal error) {
	w, rollCalls := s.worker, make(chan *nats.Msg, 1)
	defer w.conn.SubscribeChan(api.RollCallSubject, rollCalls)()
	for s.ctx.Err() == nil {
		reconnected := w.conn.Reconnected()
		if err := s.Announce(); err != nil && s.ctx.Err() == nil {
			refusal = err
			break
		}
		select {
		case <-rollCalls:
		case <-reconnected:
		case <-s.ctx.Done():
		}
	}
	w.mu.Lock()
	w.stopped = true
	w.mu.Unlock()
	defer s.stopReporting()
	defer time.AfterFunc(lastWord, s.stopReporting).Stop()
	w.calls.Wait()
	return refusal
}
