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
		if size += len(row.line); size >= runSize || i == len(rows)-1 {
			j.publishRun(api.CommitSubject, rows[first].seq-1, rows[first:i+1])
			first, size = i+1, 0
		}
	}
}

func (j *Journal) publishRun(subject string, previous int64, rows []stored) {
	lines, bare := rows[0].line, strconv.AppendInt(nil, int64(rows[0].bare), 10)
	for _, row := range rows[1:] {
		lines = append(append(lines, '\n'), row.line...)
		bare = strconv.AppendInt(append(bare, ' '), int64(row.bare), 10)
	}
	header := nats.Header{api.PrevHeader: {strconv.FormatInt(previous, 10)}, api.BareHeader: {string(bare)}}
	j.conn.Publish(&nats.Msg{Subject: subject, Header: header, Data: lines})
}
