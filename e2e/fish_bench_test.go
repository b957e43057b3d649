package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/home"
)

// pastSession is the 301 events of a session of 100 steps.
func pastSession(n int, at time.Time, random *rand.Rand) []event.Event {
	session, folder := event.NewID(), fmt.Sprint("/src/project-", n%20)
	started := event.SessionStarted{Project: event.ProjectID(folder), Mode: event.Full, Manual: true}
	started.Body.Cwd = folder
	events := []event.Event{event.New(session, session, started)}
	for range 100 {
		call, tool := event.NewID(), fmt.Sprint("tool_", random.IntN(16))
		reply := event.ModelReplied{Model: fmt.Sprint("model-", n%3), Usage: event.Usage{Prompt: 9000, Cached: 8000, Completion: 90}, CostUSD: 0.001}
		reply.Body.Text = strings.Repeat("a thought ", random.IntN(40))
		result := event.ToolFinished{Call: call, Tool: tool, Outcome: event.OK, Exit: new(random.IntN(11) / 10), MS: random.ExpFloat64() * 300}
		result.Body.Output = strings.Repeat("a line of output\n", random.IntN(100))
		events = append(events, event.New(event.NewID(), session, reply),
			event.New(event.ClaimID(call), session, event.ToolStarted{Call: call, Tool: tool}), event.New(event.ResultID(call), session, result))
	}
	for i := range events {
		events[i].Time = at
	}
	return events
}

// BenchmarkLedger times `muyu ledger` over a year of work: 1,000,000 events.
func BenchmarkLedger(b *testing.B) {
	dir := home.Dir(b.TempDir())
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	muyu := func(args ...string) *exec.Cmd {
		cmd := exec.Command(binary, args...)
		cmd.Env = append(config.WithoutProvider(os.Environ()), isolated(string(dir))...)
		return cmd
	}
	report := func(by string) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				must(muyu("ledger", "--json", "--by", by).Run())
			}
		}
	}
	b.Run("empty log, on demand", report("day"))

	func() {
		up := muyu("up", "--no-open")
		must(up.Start())
		defer func() { _, _ = up.Process.Signal(os.Interrupt), up.Wait() }()
		conn, err := config.Default(dir).Connect(b.Context(), api.Owner)
		must(err)
		defer conn.Close()
		random, at := rand.New(rand.NewPCG(1, 2)), time.Now()
		for n := 3323; n > 0; n-- {
			_, err := eventlog.Append(b.Context(), conn, pastSession(n, at.Add(time.Duration(-n)*158*time.Minute), random)...)
			must(err)
		}
		must(muyu("ledger").Run()) // it waits for the ledger to catch up
		b.Run("by day", report("day"))
		b.Run("by session", report("session"))
	}()

	b.Run("on demand", report("day"))
	b.Run("rebuild", func(b *testing.B) {
		for b.Loop() {
			must(os.Remove(dir.Path("projections", "ledger.json")))
			must(muyu("ledger").Run())
		}
	})
}
