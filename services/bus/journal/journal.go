package journal

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// heartbeat is the longest that a follower stays unaware of a lost last event.
const heartbeat = 2 * time.Second

// Journal serves a Store on the bus, as an ordinary client.
type Journal struct {
	store  *Store
	conn   *api.Conn
	log    *slog.Logger
	queue  grouping
	scrubs chan chan<- error
	fault  atomic.Pointer[fault]
	out    *publisher
}

// fault is the last failure. Those who have something to store try again well within a heartbeat.
type fault struct {
	*api.Error
	at time.Time
}

type write struct {
	work    func(*tx) error
	refusal error
	done    chan error
}

// Serve subscribes to the journal's operations. Writes wait for Run.
func Serve(store *Store, conn *api.Conn, log *slog.Logger) *Journal {
	j := &Journal{store: store, conn: conn, log: log, queue: grouping{writes: make(chan *write, maxGroup)}, scrubs: make(chan chan<- error), out: newPublisher(conn, store.head.Load())}
	api.AppendEvents.Handle(conn, j.append)
	api.ClaimCall.Handle(conn, j.claim)
	api.FinishCall.Handle(conn, j.finish)
	api.TakeEpoch.Handle(conn, j.takeEpoch)
	api.ReadEvents.Handle(conn, reading(j, store.read))
	api.PickEvents.Handle(conn, reading(j, store.pick))
	api.MeasureLog.Handle(conn, reading(j, store.measure))
	api.ScrubLog.Handle(conn, j.scrub)
	api.ReadHead.Handle(conn, func(context.Context, api.None) (api.Head, error) { return j.head(), nil })
	api.ReadBlob.Handle(conn, reading(j, func(ctx context.Context, req api.BlobRequest) (api.BlobChunk, error) {
		return blobs.Read(ctx, store.readers, req)
	}))
	return j
}

// reading explains and reports a failure of the database.
func reading[Req, Reply any](j *Journal, read func(context.Context, Req) (Reply, error)) func(context.Context, Req) (Reply, error) {
	return func(ctx context.Context, req Req) (Reply, error) {
		reply, err := read(ctx, req)
		if err = j.store.failed(err); api.Is(err, api.Damaged) || api.Is(err, api.Unavailable) {
			j.report(err)
		}
		return reply, err
	}
}

func (j *Journal) head() api.Head {
	head := api.Head{Log: j.store.id, Seq: j.store.head.Load(), Fault: j.store.damage.Load()}
	if last := j.fault.Load(); head.Fault == nil && last != nil && time.Since(last.at) < heartbeat {
		head.Fault = last.Error
	}
	return head
}

// report tells all who listen of a failure, and logs the first of a series.
func (j *Journal) report(err error) {
	next := &fault{api.AsError(err), time.Now()}
	if last := j.fault.Swap(next); last == nil || next.at.Sub(last.at) > heartbeat {
		j.log.Error(next.Message)
	}
	j.conn.Publish(&nats.Msg{Subject: api.FaultSubject, Data: event.JSON(next.Error)})
}

// takeEpoch fails for good, so that an agent which cannot start says why instead of waiting.
func (j *Journal) takeEpoch(ctx context.Context, _ api.None) (api.Epoch, error) {
	epoch, err := submit(ctx, j, (*tx).takeEpoch)
	if api.Is(err, api.Unavailable) {
		err = api.Errorf(api.Internal, "%v", err)
	}
	return epoch, err
}

func (j *Journal) append(ctx context.Context, req api.AppendRequest) (api.AppendReply, error) {
	entries, err := checkAll(req.Events)
	if err != nil {
		return api.AppendReply{}, err
	}
	places, err := submit(ctx, j, func(t *tx) ([]api.Appended, error) { return t.appendAll(entries, req.Epoch) })
	return api.AppendReply{Events: places}, err
}

// submit returns once work's transaction is on disk and its events are published.
func submit[T any](ctx context.Context, j *Journal, work func(*tx) (T, error)) (T, error) {
	var result, none T
	w := &write{done: make(chan error, 1), work: func(t *tx) (err error) {
		result, err = work(t)
		return err
	}}
	select {
	case j.queue.writes <- w:
	case <-ctx.Done():
	}
	select {
	case err := <-w.done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Run commits writes until ctx ends.
func (j *Journal) Run(ctx context.Context) {
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for {
		select {
		case first := <-j.queue.writes:
			j.commit(first)
		case done := <-j.scrubs:
			done <- j.store.scrub()
		case <-beat.C:
			j.conn.Publish(&nats.Msg{Subject: api.HeadSubject, Data: event.JSON(j.head())})
		case <-ctx.Done():
			return
		}
	}
}

// commit stores first, and the writes that share its sync to disk.
func (j *Journal) commit(first *write) {
	group := []*write{first}
	rows, err := j.store.transact(func(t *tx) (err error) {
		group, err = j.queue.gather(first, func(w *write) error {
			w.refusal = w.work(t)
			if _, refused := errors.AsType[*api.Error](w.refusal); refused {
				return nil
			}
			return w.refusal
		})
		return err
	})
	j.queue.committed(group)
	if err != nil {
		j.report(err)
	}
	j.out.publish(rows)
	for _, w := range group {
		if err != nil {
			w.refusal = err
		}
		w.done <- w.refusal
	}
}
