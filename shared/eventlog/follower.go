package eventlog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// batchSize is where a batch of events with large bodies is cut.
const batchSize = 2 << 20

// Follower gives a query's events in order, each once, whatever happens to the
// bus. It takes a published event only if that follows its cursor directly,
// and otherwise reads from the journal, so a slow reader delays nobody.
type Follower struct {
	conn        *api.Conn
	query       api.Query // After is the cursor
	types, bare []string
	behind      bool
	published   chan *nats.Msg
	reconnected <-chan struct{}
	stops       []func()
}

// Follow starts after q.After. The caller must Close the follower.
func Follow(conn *api.Conn, q api.Query) (*Follower, error) {
	if err := q.Validate(); err != nil {
		return nil, api.Errorf(api.Invalid, "%v", err)
	}
	f := &Follower{conn: conn, query: q, behind: true, published: make(chan *nats.Msg, 256), reconnected: conn.Reconnected()}
	f.types, _ = api.Types(q.Type)
	f.bare, _ = api.Types(q.Bare)
	subject := api.CommitSubject
	if q.Session != "" {
		subject = api.EventsPrefix + q.Session + ".>"
	}
	f.stops = []func(){conn.SubscribeChan(subject, f.published), conn.SubscribeChan(api.HeadSubject, f.published)}
	return f, nil
}

// Close ends the subscriptions.
func (f *Follower) Close() {
	for _, stop := range f.stops {
		stop()
	}
}

// Cursor is the last seq that has been given or ruled out.
func (f *Follower) Cursor() int64 { return f.query.After }

// CaughtUp reports whether the follower has reached the end of the log, as far as it knows.
func (f *Follower) CaughtUp() bool { return !f.behind }

// Next returns the next events. It returns none when the cursor moved past
// events that do not match, or when it found that it has caught up.
func (f *Follower) Next(ctx context.Context) ([]Record, error) {
	var records []Record
	cursor := f.query.After
	for !f.behind && cursor == f.query.After {
		select {
		case msg := <-f.published:
			// A full channel may have dropped the last events, which no later one would reveal.
			overflowed := len(f.published) == cap(f.published)-1
			cursor, records = f.take(msg, cursor, records)
			for len(f.published) > 0 && !f.behind {
				cursor, records = f.take(<-f.published, cursor, records)
			}
			f.behind = f.behind || overflowed
		case <-f.reconnected:
			f.behind, f.reconnected = true, f.conn.Reconnected()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if cursor == f.query.After {
		page, err := api.ReadEvents.Insist(ctx, f.conn, f.query)
		if err != nil {
			return nil, err
		}
		cursor, f.behind = max(cursor, page.Scanned), page.Scanned < page.Head
		records = make([]Record, len(page.Events))
		for i, line := range page.Events {
			records[i] = Record(line)
		}
	}
	for i, size := 0, 0; i < len(records); i++ {
		var err error
		if records[i], err = records[i].withBody(ctx, f.conn); err != nil {
			f.behind = true
			return nil, err
		}
		if size += len(records[i]); size > batchSize { // the rest is read again
			records, cursor, f.behind = records[:i+1], records[i].Seq(), true
		}
	}
	f.query.After = cursor
	return records, nil
}

// take moves the cursor over a published message, or notes that there is a gap before it.
func (f *Follower) take(msg *nats.Msg, cursor int64, records []Record) (int64, []Record) {
	if msg.Subject == api.HeadSubject {
		var head api.Head
		f.behind = json.Unmarshal(msg.Data, &head) != nil || head.Seq > cursor
		return cursor, records
	}
	previous, _ := strconv.ParseInt(msg.Header.Get(api.PrevHeader), 10, 64)
	if f.behind = previous > cursor; f.behind {
		return cursor, records
	}
	bareEnds := msg.Header.Get(api.BareHeader)
	for line := range bytes.SplitSeq(msg.Data, []byte("\n")) {
		var bareEnd string
		bareEnd, bareEnds, _ = strings.Cut(bareEnds, " ")
		r := Record(line)
		seq := r.Seq()
		if seq <= cursor {
			continue
		}
		if cursor = seq; f.query.Type != "" && !r.isAmong(f.types) {
			continue
		}
		if r.isAmong(f.bare) {
			end, _ := strconv.Atoi(bareEnd)
			r = append(r[:end], '}')
		}
		records = append(records, r)
	}
	return cursor, records
}

// Each gives handle the query's events, batch by batch, until it fails or ctx
// ends. Without follow, it also returns at the end of the log.
func Each(ctx context.Context, conn *api.Conn, q api.Query, follow bool, handle func([]Record) error) error {
	f, err := Follow(conn, q)
	if err != nil {
		return err
	}
	defer f.Close()
	for follow || !f.CaughtUp() {
		records, err := f.Next(ctx)
		if err == nil && len(records) > 0 {
			err = handle(records)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Until follows the query until found accepts an event.
func Until(ctx context.Context, conn *api.Conn, q api.Query, found func(e event.Event, payload any) bool) error {
	err := Each(ctx, conn, q, true, func(records []Record) error {
		for _, r := range records {
			if e, payload, err := r.Decode(); err != nil || found(e, payload) {
				return cmp.Or(err, io.EOF)
			}
		}
		return nil
	})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
