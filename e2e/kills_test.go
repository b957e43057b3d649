package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// TestRandomKills gives SIGKILL to random services, alone and in pairs, while
// sessions work. TEST_KILLS makes it longer.
func TestRandomKills(t *testing.T) {
	kills, _ := strconv.Atoi(cmp.Or(os.Getenv("TEST_KILLS"), "15"))
	s := newStack(t).configure("[adapter]\nretries = 20\nretry_wait_ms = 1\n").up()
	var enough atomic.Bool
	s.model.answer(func(r request) reply {
		s.model.received = nil
		if enough.Load() {
			return says("done")
		}
		return runs(fmt.Sprintf("echo %s-%d >> ran; sleep 0.1", r.texts("user")[0], len(r.texts("tool"))))
	})
	var sessions []string
	for i := range 4 {
		sessions = append(sessions, s.session(event.Full))
		s.say(sessions[i], fmt.Sprint("s", i))
	}

	random := rand.New(rand.NewPCG(1, 1))
	var acknowledged []int64
	for i := 0; i < kills; i++ {
		before := len(s.read("ran"))
		eventually(t, "work goes on", func() bool { return len(s.read("ran")) > before })
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		places, err := eventlog.Append(s.ctx(), s.conn(), notices("mark", len(acknowledged), 1)...)
		s.must(err)
		acknowledged = append(acknowledged, places[0].Seq)
		victim, second := services[random.IntN(6)], services[random.IntN(6)]
		if second != victim && random.IntN(3) == 0 {
			killPID(s.service(second).PID)
			i++
		}
		s.kill(victim)
	}
	enough.Store(true)
	for _, id := range sessions {
		s.ok("wait", id)
	}

	ran := slices.Sorted(strings.FieldsSeq(s.read("ran")))
	wantEqual(t, "commands that ran twice", len(ran)-len(slices.Compact(slices.Clone(ran))), 0)
	log, commands, results := s.events(), map[string]string{}, 0
	for i, e := range log {
		wantEqual(t, "seq", e.Seq, int64(i+1))
		switch payload, _ := e.Payload(); p := payload.(type) {
		case *event.ModelReplied:
			for _, c := range p.Body.Calls {
				commands[c.Call] = strings.Fields(c.Arguments)[1]
			}
		case *event.ToolFinished:
			if results++; p.Outcome == event.OK && !slices.Contains(ran, commands[p.Call]) || p.Outcome != event.OK && p.Outcome != event.Unknown {
				t.Errorf("call %s: %s: %s", p.Call, p.Outcome, p.Body.Output)
			}
		}
	}
	wantEqual(t, "results", results, len(commands))
	for i, seq := range acknowledged {
		wantEqual(t, "an acknowledged event", log[seq-1].ID, fmt.Sprint("notice-mark-", i))
	}
	wantEqual(t, "sessions", do(s, api.ListSessions, api.ListRequest{}).Total, len(sessions))

	live := s.ok("ledger", "--csv")
	s.down()
	s.must(os.RemoveAll(s.home.Path("projections")))
	wantEqual(t, "the ledger, replayed", s.ok("ledger", "--csv"), live)
	t.Logf("%d kills, %d events, %d calls, %d commands run", kills, len(log), results, len(ran))
}
