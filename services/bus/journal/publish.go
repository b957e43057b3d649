package journal

import (
	"strconv"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
)

// runSize is where a commit's message is cut, which bounds what a follower that has stopped reading holds.
const runSize = 32 << 10

// publish gives each row to those who follow its session, and all together to those who follow the whole log.
func (j *Journal) publish(rows []stored) {
	first, size := 0, 0
	for i, row := range rows {
		j.publishRun(api.EventsPrefix+api.SessionToken(row.session, "_")+"."+row.kind, row.previous, rows[i:i+1])
		if size += len(row.bare) + len(row.ending); size >= runSize || i == len(rows)-1 {
			j.publishRun(api.CommitSubject, rows[first].seq-1, rows[first:i+1])
			first, size = i+1, 0
		}
	}
}

func (j *Journal) publishRun(subject string, previous int64, rows []stored) {
	lines, bare := j.lines[:0], make([]byte, 0, 32)
	for _, row := range rows {
		lines = append(append(append(lines, row.bare...), row.ending...), '\n')
		bare = append(strconv.AppendInt(bare, int64(len(row.bare)), 10), ' ')
	}
	j.header.Set(api.PrevHeader, strconv.FormatInt(previous, 10))
	j.header.Set(api.BareHeader, string(bare[:len(bare)-1]))
	j.conn.Publish(&nats.Msg{Subject: subject, Header: j.header, Data: lines[:len(lines)-1]})
	j.lines = lines
}
