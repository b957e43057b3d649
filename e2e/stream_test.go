package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tmaxmax/go-sse"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/live"
)

// readStream gives each server-sent event to more, until that returns false or the stream ends.
func readStream(r *http.Request, more func(sse.Event) bool) {
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return
	}
	defer response.Body.Close()
	for e, err := range sse.Read(response.Body, &sse.ReadConfig{MaxEventSize: 16 << 20}) {
		if err != nil || !more(e) {
			return
		}
	}
}

func notices(session string, from, n int) (events []event.Event) {
	for i := range n {
		id := fmt.Sprint("notice-", session, "-", from+i)
		events = append(events, event.New(id, session, event.NoticePosted{Kind: "test", Body: event.Text{Text: id}}))
	}
	return events
}

func TestEachServiceIsKilledDuringATask(t *testing.T) {
	s := newStack(t).up()
	s.env = append(s.env, "LENT=lent")
	// Each service dies once while a command runs, and once while the model replies.
	const steps = 13
	var mu sync.Mutex
	gates := map[int]chan struct{}{}
	gate := func(step int) chan struct{} {
		mu.Lock()
		defer mu.Unlock()
		if gates[step] == nil {
			gates[step] = make(chan struct{})
		}
		return gates[step]
	}
	s.model.answer(func(r request) reply {
		step := len(r.texts("tool"))
		if step == steps {
			return says("finished")
		}
		next := runs(fmt.Sprintf("echo %d $LENT >> count; until [ -e go%d ]; do sleep 0.02; done", step, step))
		next.gate = gate(step)
		return next
	})

	var seen []string
	followed := make(chan struct{})
	template := s.request("ui", "GET", "/api/events", nil)
	go func() {
		defer close(followed)
		for over := false; !over && api.Sleep(template.Context(), 1e7) == nil; {
			r := template.Clone(template.Context())
			if len(seen) > 0 {
				r.Header.Set("Last-Event-ID", seen[len(seen)-1])
			}
			readStream(r, func(e sse.Event) bool {
				seen, over = append(seen, e.LastEventID), strings.Contains(e.Data, `"type":"turn.finished"`)
				return !over
			})
		}
	}()

	run := s.start("run", "--mode", "full", "go")
	want := ""
	for step := range steps {
		eventually(t, fmt.Sprint("the model is at step ", step), func() bool {
			requests := s.model.requests()
			return len(requests) > 0 && len(requests[len(requests)-1].texts("tool")) == step
		})
		if step >= 6 && step < 12 {
			s.kill(services[step-6])
		}
		close(gate(step))
		want += fmt.Sprint(step, " lent\n")
		eventually(t, fmt.Sprint("the command runs at step ", step), func() bool { return len(s.read("count")) >= len(want) })
		if step < 6 {
			s.kill(services[step])
		}
		s.write(fmt.Sprint("go", step), "")
	}
	r := run.wait()
	wantEqual(t, "answer; "+r.stderr, r.stdout, "finished\n")
	wantEqual(t, "commands", s.read("count"), want)
	wantEqual(t, "outcomes", outcomes(s), "ok ok ok unknown"+strings.Repeat(" ok", steps-4))
	wantText(t, s.model.lastRequest().texts("tool")[3], "may have run")
	wantEqual(t, "requests: one more only for the adapter's death", len(s.model.requests()), steps+2)
	wantPrefixStable(s)

	<-followed
	for i, id := range seen {
		wantEqual(t, "id on the stream", id, strconv.Itoa(i+1))
	}
	wantEqual(t, "last on the stream", int64(len(seen)), s.events("--type", "turn.finished")[0].Seq)
}

func TestFollowerMissesNothingThoughSlowAndCutOff(t *testing.T) {
	s := newStack(t).up()
	f, err := eventlog.Follow(s.conn(), api.Query{Session: "b"})
	s.must(err)
	defer f.Close()
	_, err = f.Next(s.ctx())
	s.must(err)
	for round := range 3 {
		// Far more than the follower's buffer holds, while it is not reading.
		_, err := eventlog.Append(s.ctx(), s.conn(), append(notices("a", round*700, 700), notices("b", round*700, 700)...)...)
		s.must(err)
		if round == 1 {
			s.kill("bus")
		}
		for got := round * 700; got < (round+1)*700; {
			records, err := f.Next(s.ctx())
			s.must(err)
			for _, r := range records {
				e, _, _ := r.Decode()
				wantEqual(t, "event", e.ID, fmt.Sprint("notice-b-", got))
				got++
			}
		}
	}
}

func TestLargeBodiesComeAFewAtATime(t *testing.T) {
	s := newStack(t).up()
	events := notices("a", 0, 12)
	for i := range events {
		events[i].Body = event.JSON(event.Text{Text: strings.Repeat("x", 1<<20)})
	}
	do(s, api.AppendEvents, api.AppendRequest{Events: events})
	var seen, most int
	s.must(eventlog.Each(s.ctx(), s.conn(), api.Query{}, false, func(records []eventlog.Record) error {
		for _, r := range records {
			seen++
			wantEqual(t, "seq", r.Seq(), int64(seen))
		}
		most = max(most, len(records))
		return nil
	}))
	wantEqual(t, "events, and the most at once", fmt.Sprint(seen, most), "12 2")
}

func TestLateClientGetsTheTextSoFar(t *testing.T) {
	s := newStack(t).up()
	id, gate := busySession(s, says("说到一半"))
	defer close(gate)
	for range 2 { // the second client certainly joins after the text was sent
		var got live.Delta
		readStream(s.request("ui", "GET", "/api/events?live=true&session="+id, nil), func(e sse.Event) bool {
			return e.Type != "live" || json.Unmarshal([]byte(e.Data), &got) != nil
		})
		wantEqual(t, "text", got.Text, "说到一半")
	}
}

func TestStreamFilters(t *testing.T) {
	s := newStack(t).up()
	big := event.New("big", "b", event.NoticePosted{Body: event.Text{Text: strings.Repeat("大", 300_000)}})
	do(s, api.AppendEvents, api.AppendRequest{Events: append(notices("a", 0, 2), event.New("p", "b", event.SessionPaused{}), big)})
	for query, want := range map[string]string{"": "1234", "after=1": "234", "session=b": "34", "type=notice.*&after=1": "24", "type=turn.started": ""} {
		got := ""
		readStream(s.request("ui", "GET", "/api/events?follow=false&"+query, nil), func(e sse.Event) bool {
			if got += e.LastEventID; e.LastEventID == "4" {
				wantText(t, e.Data, `"body":`+string(big.Body)+"}")
			}
			return true
		})
		wantEqual(t, query, got, want)
	}
	_, bare := s.fetch(s.request("ui", "GET", "/api/events?follow=false&bare=notice.posted", nil))
	wantEqual(t, "bodies of bare events", strings.Count(bare, `"body"`)+strings.Count(bare, `"blob"`), 0)
	for _, query := range []string{"after=x", "after=-1", "type=nope", "session=a.b", "sesion=a"} {
		status, _ := s.fetch(s.request("ui", "GET", "/api/events?"+query, nil))
		wantEqual(t, query, status, 400)
	}
}
