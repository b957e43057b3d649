package journal

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const (
	// heartbeat is the longest that a follower stays unaware of a lost last event.
	heartbeat = 2 * time.Second
	maxGroup  = 512
)

// Journal serves a Store on the bus, as an ordinary client.
type Journal struct {
	store  *Store
	conn   *api.Conn
	log    *slog.Logger
	writes chan *write
	scrubs chan chan<- error
}

type write struct {
	work    func(*tx) error
	refusal error
	done    chan error
}

// Serve subscribes to the journal's operations. Writes wait for Run.
func Serve(store *Store, conn *api.Conn, log *slog.Logger) *Journal {
	j := &Journal{store: store, conn: conn, log: log, writes: make(chan *write, maxGroup), scrubs: make(chan chan<- error)}
	api.AppendEvents.Handle(conn, j.append)
	api.ClaimCall.Handle(conn, j.claim)
	api.FinishCall.Handle(conn, j.finish)
	api.TakeEpoch.Handle(conn, func(ctx context.Context, _ api.None) (api.Epoch, error) {
		return submit(ctx, j, (*tx).takeEpoch)
	})
	api.ReadEvents.Handle(conn, store.read)
	api.PickEvents.Handle(conn, store.pick)
	api.MeasureLog.Handle(conn, store.measure)
	api.ScrubLog.Handle(conn, j.scrub)
	api.ReadHead.Handle(conn, func(context.Context, api.None) (api.Head, error) { return j.head(), nil })
	api.ReadBlob.Handle(conn, func(ctx context.Context, req api.BlobRequest) (api.BlobChunk, error) {
		return blobs.Read(ctx, store.readers, req)
	})
	return j
}

func (j *Journal) head() api.Head { return api.Head{Log: j.store.id, Seq: j.store.head.Load()} }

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
	case j.writes <- w:
	case <-ctx.Done():
	}
	select {
	case err := <-w.done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// Run commits writes until ctx ends. All that are waiting share one sync to disk.
func (j *Journal) Run(ctx context.Context) {
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for {
		select {
		case first := <-j.writes:
			group := []*write{first}
			for len(j.writes) > 0 && len(group) < maxGroup {
				group = append(group, <-j.writes)
			}
			j.commit(group)
		case done := <-j.scrubs:
			done <- j.store.scrub()
		case <-beat.C:
			j.conn.Publish(&nats.Msg{Subject: api.HeadSubject, Data: event.JSON(j.head())})
		case <-ctx.Done():
			return
		}
	}
}

func (j *Journal) commit(group []*write) {
	rows, err := j.store.transact(time.Now(), func(t *tx) error {
		for _, w := range group {
			w.refusal = w.work(t)
			if _, refused := errors.AsType[*api.Error](w.refusal); w.refusal != nil && !refused {
				return w.refusal
			}
		}
		return nil
	})
	if err != nil {
		j.log.Error("cannot write the log", "error", err)
		err = api.Errorf(api.Unavailable, "cannot write the log: %v; check the disk that holds MUYU_HOME", err)
	}
	for _, row := range rows {
		j.conn.Publish(&nats.Msg{
			Subject: api.EventsPrefix + api.SessionToken(row.session, "_") + "." + row.kind,
			Header:  nats.Header{api.PrevHeader: {strconv.FormatInt(row.previous, 10)}, api.BareHeader: {strconv.Itoa(row.bare)}},
			Data:    row.line,
		})
	}
	for _, w := range group {
		if err != nil {
			w.refusal = err
		}
		w.done <- w.refusal
	}
}
