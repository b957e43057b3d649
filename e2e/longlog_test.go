package e2e

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/home"
)

// withLongLogs runs measure as the sub-benchmarks 1x and 10x, on a stack that is up and holds
// 1,000,000 or 10,000,000 events. All benchmarks share the two homes and their projections,
// so the first to need a projection waits until it is made.
func withLongLogs(b *testing.B, measure func(*testing.B, *stack)) {
	for _, scale := range []int{1, 10} {
		b.Run(fmt.Sprint(scale, "x"), func(b *testing.B) {
			s := newStack(b)
			s.home = home.Dir(filepath.Join(filepath.Dir(binary), fmt.Sprint("long-log-", scale)))
			s.env = append(s.env, "MUYU_HOME="+string(s.home))
			if _, err := os.Stat(s.home.Path("log.db")); err != nil {
				seedYear(s, 31*scale)
			}
			measure(b, s.up())
			if !s.supervisor.over() {
				s.down()
			}
		})
	}
}

// seedYear spreads so many copies of 108 sessions (32,508 events) over the past year.
// The journal stores the first. The rest are copied in its file, which is many times faster.
func seedYear(s *stack, copies int) {
	const sessions, year = 108, 365 * 24 * time.Hour
	random, stride, first := rand.New(rand.NewPCG(1, 2)), year/time.Duration(copies), time.Now().Add(-year)
	s.up()
	for n := range sessions {
		do(s, api.AppendEvents, api.AppendRequest{Events: pastWork(n, first.Add(stride*time.Duration(n)/sessions), random)})
	}
	last := do(s, api.ReadHead, api.None{}).Seq
	s.down()
	s.bus = nil
	s.must(os.RemoveAll(s.home.Path("projections")))

	db, err := sql.Open("sqlite3", "file:"+url.PathEscape(s.home.Path("log.db"))+"?_journal_mode=OFF&_sync=OFF&_cache_size=-65536")
	s.must(err)
	defer db.Close()
	for n := 1; n < copies; n++ {
		_, err := db.Exec(`INSERT INTO events (id, time, type, v, session, data, body)
			SELECT ?1 || id, strftime('%Y-%m-%dT%H:%M:%SZ', time, ?2), type, v, ?1 || session, replace(data, '"call":"', '"call":"' || ?1), body
			FROM events WHERE seq <= ?3 AND session != '' ORDER BY seq`, fmt.Sprintf("z%03d", n), fmt.Sprint(n*int(stride.Seconds()), " seconds"), last)
		s.must(err)
	}
}

// pastWork is the 301 events of a session of 100 steps. Its words and Chinese characters are as
// uneven as a language's: the commonest are 1000, 1007, 100e and 一, 丁, 丂.
func pastWork(n int, at time.Time, random *rand.Rand) []event.Event {
	words, characters := rand.NewZipf(random, 1.1, 2, 200_000), rand.NewZipf(random, 1.05, 3, 3500)
	session, folder := event.NewID(), fmt.Sprint("/src/project-", n%20)
	started := event.SessionStarted{Project: event.ProjectID(folder), Mode: event.Full, Manual: true}
	started.Body.Cwd = folder
	events := []event.Event{event.New(session, session, started)}
	for range 100 {
		var said, printed []byte
		for range random.IntN(130) {
			said = append(said, string(rune('一'+characters.Uint64()))...)
		}
		for range random.IntN(280) {
			printed = append(strconv.AppendUint(printed, 36*36*36+words.Uint64()*7, 36), ' ')
		}
		call, tool := event.NewID(), fmt.Sprint("tool_", random.IntN(16))
		reply := event.ModelReplied{Model: fmt.Sprint("model-", n%3), Usage: event.Usage{Prompt: 9000, Cached: 8000, Completion: 90}, CostUSD: 0.001}
		result := event.ToolFinished{Call: call, Tool: tool, Outcome: event.OK, Exit: new(random.IntN(11) / 10), MS: random.ExpFloat64() * 300}
		reply.Body.Text, result.Body.Output = string(said), string(printed)
		events = append(events, event.New(event.NewID(), session, reply),
			event.New(event.ClaimID(call), session, event.ToolStarted{Call: call, Tool: tool}), event.New(event.ResultID(call), session, result))
	}
	for i := range events {
		events[i].Time = at
	}
	return events
}
