package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// echoes has the model ask for so many commands in each session. It decodes no request, which would cost more than the step.
func echoes(s *stack, steps int) *stack {
	s.model.serveAll(func(w http.ResponseWriter, r *http.Request) {
		var body bytes.Buffer
		body.Grow(int(max(0, r.ContentLength)) + bytes.MinRead)
		_, _ = io.Copy(&body, r.Body)
		if results := bytes.Count(body.Bytes(), []byte(`"role":"tool"`)); results < steps {
			sendDelta(w, callDelta(0, fmt.Sprint("call_", results), "shell", fmt.Sprintf(`{"command":"echo %d"}`, results)), "stop")
		} else {
			sendDelta(w, object{"content": "done"}, "stop")
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	})
	return s
}

// cpuPerStep has begin start so many turns at once, and returns what the services used for each step, in ms.
func cpuPerStep(s *stack, turns, steps int, begin func()) float64 {
	after, before := do(s, api.ReadHead, api.None{}).Seq, cpuTime(s)
	for range turns {
		begin()
	}
	finished := 0
	s.must(eventlog.Until(s.t.Context(), s.conn(), api.Query{After: after, Type: event.TypeTurnFinished}, func(_ event.Event, payload any) bool {
		end := payload.(*event.TurnFinished)
		wantEqual(s.t, "the turn", fmt.Sprint(end.Outcome, " ", end.Steps, end.Body.Error), fmt.Sprint("done ", steps+1))
		finished++
		return finished == turns
	}))
	used := cpuTime(s) - before
	s.must(eventlog.Each(s.t.Context(), s.conn(), api.Query{After: after, Type: event.TypeToolFinished}, false, func(records []eventlog.Record) error {
		for _, r := range records {
			if !bytes.Contains(r, []byte(`"outcome":"ok"`)) {
				return fmt.Errorf("a call failed: %s", r)
			}
		}
		return nil
	}))
	return used.Seconds() * 1000 / float64(turns*steps)
}

// agentMemory is the agent's own pages, in MB. It needs Linux's /proc.
func agentMemory(s *stack) (mb float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.service("agent").PID))
	_, kb, _ := strings.Cut(string(status), "RssAnon:")
	_, _ = fmt.Sscan(kb, &mb)
	return mb / 1000
}

func BenchmarkTargetSessionsAtOnce(b *testing.B) {
	const steps = 100
	begin := map[string]func(*stack){
		"nats": func(s *stack) { s.say(s.session(event.Full), "go") },
		"cli":  func(s *stack) { s.start("run", "--mode", "full", "go") },
		"http": func(s *stack) {
			id := event.NewID()
			s.fetch(s.request("ui", "POST", "/api/sessions", api.StartRequest{Session: id, Cwd: s.dir, Mode: event.Full}))
			s.fetch(s.request("ui", "POST", "/api/sessions/"+id+"/messages", object{"text": "go"}))
		},
	}
	for _, name := range []string{"nats/1x", "http/1x", "cli/1x", "nats/10x", "http/10x", "cli/10x"} {
		b.Run(name, func(b *testing.B) {
			way, size, _ := strings.Cut(name, "/")
			s := echoes(newStack(b), steps).up()
			run := func(sessions int) float64 { return cpuPerStep(s, sessions, steps, func() { begin[way](s) }) }
			run(1) // to warm up
			one, many := run(1), 0.0
			for b.Loop() {
				many = run(map[string]int{"1x": 50, "10x": 500}[size])
			}
			b.ReportMetric(many/one, "x-one-session")
			b.ReportMetric(many, "CPU-ms/step")
			b.ReportMetric(agentMemory(s), "agent-MB")
		})
	}
}

// BenchmarkLongSession measures 300 steps that follow an imported past of so many.
func BenchmarkLongSession(b *testing.B) {
	const steps = 300
	for _, past := range []int{0, 1000, 10_000} {
		b.Run(fmt.Sprint(past), func(b *testing.B) {
			s := echoes(newStack(b), past+steps).up()
			events := []event.Event{event.New("turn", "", event.TurnStarted{})}
			for i := range past {
				call, result := event.ModelCall{Call: fmt.Sprint(i), ID: fmt.Sprint("past_", i), Tool: "shell", Arguments: `{"command":"echo"}`}, event.ToolFinished{Call: fmt.Sprint(i)}
				events = append(events, event.New("reply", "", event.ModelReplied{Body: event.Reply{Calls: []event.ModelCall{call}}}), event.New("result", "", result))
			}
			for b.Loop() {
				id := do(s, api.ImportSession, api.ImportRequest{Cwd: s.dir, Events: events}).Session
				do(s, api.ConfigureSession, api.ConfigureRequest{Session: id, Mode: event.Full})
				b.ReportMetric(cpuPerStep(s, 1, steps, func() { s.say(id, "go") }), "CPU-ms/step")
			}
			b.ReportMetric(agentMemory(s), "agent-MB")
		})
	}
}

// BenchmarkManySessions shows whether the agent lets go of sessions that have ended.
func BenchmarkManySessions(b *testing.B) {
	s := echoes(newStack(b), 1).up()
	for b.Loop() {
		var memory []float64
		for i := range 300 {
			if cpuPerStep(s, 10, 1, func() { s.say(s.session(event.Full), "go") }); i%50 == 49 {
				memory = append(memory, agentMemory(s))
			}
		}
		b.Logf("the agent's MB after each 500 sessions: %.1f", memory)
		b.ReportMetric(memory[5]/memory[0], "x-first")
	}
}
