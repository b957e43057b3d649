package journal

import (
	"strconv"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
)

const (
	// runSize is where a commit's message is cut, which bounds what a follower that has stopped reading holds.
	runSize = 32 << 10
	// maxRecent is how many sessions' last events a publisher remembers.
	maxRecent = 1024
)

// publisher announces committed rows, in order.
type publisher struct {
	conn *api.Conn
	// last has the last seq of each session with an event after horizon.
	last    map[string]int64
	horizon int64

	// Publishing copies a message, so these serve for all.
	header nats.Header
	lines  []byte
}

func newPublisher(conn *api.Conn, head int64) *publisher {
	return &publisher{conn: conn, last: map[string]int64{}, horizon: head, header: nats.Header{}}
}

// publish gives each row to those who follow its session, and all together to those who follow the whole log.
func (p *publisher) publish(rows []stored) {
	first, size := 0, 0
	for i, row := range rows {
		p.publishRun(api.EventsPrefix+api.SessionToken(row.session, "_")+"."+row.kind, p.advance(row), rows[i:i+1])
		if size += len(row.bare) + len(row.ending); size >= runSize || i == len(rows)-1 {
			p.publishRun(api.CommitSubject, rows[first].seq-1, rows[first:i+1])
			first, size = i+1, 0
		}
	}
}

// advance returns a seq after which the row is its session's first. One that is later than need be costs a follower a read.
func (p *publisher) advance(row stored) int64 {
	previous := max(p.last[row.session], p.horizon)
	if p.last[row.session] = row.seq; len(p.last) > maxRecent {
		clear(p.last)
		p.horizon = row.seq
	}
	return previous
}

func (p *publisher) publishRun(subject string, previous int64, rows []stored) {
	lines, bare := p.lines[:0], make([]byte, 0, 32)
	for _, row := range rows {
		lines = append(append(append(lines, row.bare...), row.ending...), '\n')
		bare = append(strconv.AppendInt(bare, int64(len(row.bare)), 10), ' ')
	}
	p.header.Set(api.PrevHeader, strconv.FormatInt(previous, 10))
	p.header.Set(api.BareHeader, string(bare[:len(bare)-1]))
	p.conn.Publish(&nats.Msg{Subject: subject, Header: p.header, Data: lines[:len(lines)-1]})
	p.lines = lines
}
