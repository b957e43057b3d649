package session

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/activity"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "150")
	_ = flag.Set("rapid.steps", "120")
}

// world plays all that is around a session: people, the model, workers and crashes.
type world struct {
	*rapid.T
	log      []event.Event
	state    *State
	activity activity.Activity
	run      string
	asked    *Ask     // the last request
	sent     []string // messages, each its own text
	current  string   // the last one to leave the queue for the history
	entered  []string // those that have left the queue in any way
}

func (w *world) next() Actions { return w.state.Next(Facts{Run: w.run}) }

func payloadOf(e event.Event) any {
	payload, err := e.Payload()
	if err != nil {
		panic(err)
	}
	return payload
}

func (w *world) store(events ...event.Event) {
	for _, e := range events {
		if slices.ContainsFunc(w.log, func(old event.Event) bool { return old.ID == e.ID }) {
			w.Fatalf("%s would be dropped as a duplicate", e.ID)
		}
		if e.Session != "s" { // the start of a subagent
			w.checkChild(payloadOf(e))
			continue
		}
		switch p := payloadOf(e).(type) {
		case *event.TurnStarted:
			if p.Message != "" {
				w.current, w.entered = p.Message, append(w.entered, p.Message)
			}
		case *event.MessageDelivered:
			w.current, w.entered = p.Message, append(w.entered, p.Message)
		case *event.MessageDeleted:
			w.entered = append(w.entered, p.Message)
		}
		w.log = append(w.log, e)
		w.state.Apply(event.Event{Seq: int64(len(w.log))}, payloadOf(e))
		w.activity.Apply(payloadOf(e))
	}
}

func (w *world) checkChild(payload any) {
	if child, ok := payload.(*event.SessionStarted); ok && (child.Mode != w.state.Start.Mode || len(child.Body.Tools) != 3) {
		w.Fatalf("the subagent's rights are not its parent's: %+v", child)
	}
}

// settle does what a driver does before it takes a command.
func (w *world) settle() Actions {
	for {
		a := w.next()
		if len(a.Append) == 0 {
			return a
		}
		w.store(a.Append...)
	}
}

func (w *world) command(events []event.Event, _ error) { w.store(events...) }

// impossible ends a move that has nothing to act on. Rapid's own Skip fails a fuzzed play that keeps choosing one.
type impossible struct{}

func try(move func()) func(*rapid.T) {
	return func(*rapid.T) {
		defer func() {
			if r := recover(); r != nil && r != (impossible{}) {
				panic(r)
			}
		}()
		move()
	}
}

func pick[T any](w *world, from []T) T {
	if len(from) == 0 {
		panic(impossible{})
	}
	return rapid.SampledFrom(from).Draw(w.T, "which")
}

func (w *world) answer(ask *Ask, answer api.Answer) {
	if last := w.asked; last != nil && last.Thread == ask.Thread && !reflect.DeepEqual(last.Messages, ask.Messages[:min(len(last.Messages), len(ask.Messages))]) {
		w.Fatalf("the request does not extend the last:\n%s\n%s", last.Messages, ask.Messages)
	}
	var open []string
	for _, raw := range ask.Messages {
		var m chatMessage
		_ = json.Unmarshal(raw, &m)
		if (m.Role == "tool") != (len(open) > 0) || m.Role == "tool" && m.ToolCallID != open[0] {
			w.Fatalf("a call is parted from its result:\n%s", ask.Messages)
		}
		open = open[min(1, len(open)):]
		for _, c := range m.ToolCalls {
			open = append(open, c.ID)
		}
	}
	if last := ask.Messages[len(ask.Messages)-1]; len(open) > 0 || bytes.HasPrefix(last, []byte(`{"role":"assistant"`)) {
		w.Fatalf("there is nothing to reply to:\n%s", ask.Messages)
	}
	if ask.Tools != nil && !strings.Contains(fmt.Sprintf("%s", ask.Messages), `"content":"`+w.current+`"`) {
		w.Fatalf("the current request, %s, is missing:\n%s", w.current, ask.Messages)
	}
	w.asked = ask
	w.store(w.state.Answered(ask.ID, answer)...)
}

func (w *world) claim(c api.Call) {
	w.store(event.New(event.ClaimID(c.Call), "s", event.ToolStarted{Call: c.Call, Tool: c.Tool, Incarnation: "i"}))
}

func (w *world) finish(c Watch) {
	w.store(event.New(event.ResultID(c.Call), "s", event.ToolFinished{Call: c.Call, Incarnation: "i", Outcome: event.OK}))
}

func (w *world) moves() map[string]func() {
	deliveries := []api.Delivery{api.InTurn, api.InTurn, api.Steer, api.Now}
	return map[string]func(){
		"send": func() {
			id := fmt.Sprint("m", len(w.sent))
			w.sent = append(w.sent, id)
			terms := api.Attachment{Client: pick(w, []string{"", "", "cli"}), Budget: event.Budget{Steps: pick(w, []int{0, 0, 2})}}
			w.command(w.state.Send(api.SendRequest{Message: id, Text: id, Delivery: pick(w, deliveries), Attachment: terms}, w.run))
		},
		"edit": func() {
			id := pick(w, w.sent)
			w.command(w.state.Edit(api.EditRequest{Message: id, Text: id, Delivery: pick(w, deliveries)}, w.run))
		},
		"delete":  func() { w.command(w.state.Delete(pick(w, w.sent))) },
		"reorder": func() { w.command(w.state.Reorder([]string{pick(w, w.sent), pick(w, w.sent)})) },
		"stop":    func() { w.store(w.state.Stop(pick(w, []string{"", "cli"}), "user")...) },
		"resume":  func() { w.command(w.state.Resume(api.Attachment{}, w.run)) },
		"mode": func() {
			w.command(w.state.Configure(api.ConfigureRequest{Mode: pick(w, []event.Mode{event.Ask, event.Full, event.Plan})}))
		},
		"restart": func() { w.run += "+" },
		"direct":  func() { w.store(w.state.Request(api.RunRequest{Tool: "shell", Call: fmt.Sprint(len(w.log))}, w.run)) },
		"notice": func() {
			w.store(event.New(fmt.Sprint("n", len(w.log)), "s", event.NoticePosted{Body: event.Text{Text: "news"}}))
		},
		"approve": func() {
			w.command(w.state.Answer(api.AnswerRequest{Call: pick(w, w.activity.Approvals), Allow: pick(w, []bool{true, true, false}), Note: "yes"}, w.run))
		},
		"compact": func() { w.command(w.state.Compact(api.Attachment{}, w.run)) },
		"grant": func() {
			events, _ := w.state.Grant(event.SubagentCharged{Subagent: pick(w, w.next().Children).Session, Steps: len(w.log), USD: 1})
			w.store(events...)
		},
		"lose": func() { w.store(w.state.Lost(pick(w, w.next().Watch).Call)...) },
	}
}

// work lets the model and the workers take one step.
func (w *world) work() {
	switch a := w.next(); {
	case a.Ask != nil && pick(w, []bool{true, false, false, false}):
		w.answer(a.Ask, api.Answer{Failed: &event.ModelFailed{Code: pick(w, []string{"error", Overflow}), Attempt: a.Ask.Attempt, RetryMS: pick(w, []int64{0, 5})}, Note: "again"})
	case a.Ask != nil:
		reply := event.Reply{Text: "text"}
		for i := range pick(w, []int{0, 1, 3}) {
			tool, args, _ := strings.Cut(pick(w, []string{
				`shell {"command":"x"}`, `read {}`, `nope {}`, `task {"prompt":"p"}`, `ask_user {"question":"q"}`,
				`todo {"items":[{"text":"t","status":"doing"}]}`, `todo {}`,
			}), " ")
			reply.Calls = append(reply.Calls, event.ModelCall{ID: fmt.Sprint(i), Tool: tool, Arguments: args})
		}
		w.answer(a.Ask, api.Answer{Replied: &event.ModelReplied{Context: 100, Usage: event.Usage{Prompt: pick(w, []int{1, 1, 90})}}, Reply: reply})
	case len(a.Children) > 0 && pick(w, []bool{true, false}):
		w.store(w.state.Collect(pick(w, a.Children).Call, Ending{Outcome: event.OK, Output: "report"})...)
	case len(a.Offer) > 0:
		w.claim(pick(w, a.Offer))
	default:
		w.finish(pick(w, a.Watch))
	}
}

func (w *world) checkRecovery() {
	refolded := New("s")
	for i, e := range w.log {
		refolded.Apply(event.Event{Seq: int64(i + 1)}, payloadOf(e))
	}
	if got, want := refolded.Next(Facts{Run: w.run}), w.next(); !reflect.DeepEqual(got, want) {
		w.Fatalf("after a kill: %+v\nunbroken: %+v", got, want)
	}
}

func (w *world) check() {
	if len(w.log)%8 == 0 { // each costs a fold of the whole log
		w.checkRecovery()
	}
	if a := w.next(); !w.activity.Working() && (a.Ask != nil || len(a.Offer) > 0 || len(a.Append) > 0) {
		w.Fatalf("a new agent would not wake this session: %+v, %+v", w.activity, a)
	}
	a := w.settle()
	var tools []string
	for _, c := range a.Offer {
		if !c.ByUser {
			tools = append(tools, c.Tool)
		}
	}
	for _, c := range a.Watch {
		if !strings.Contains(c.Call, ".c.") {
			tools = append(tools, c.Tool)
		}
	}
	if len(tools) > 1 && slices.Contains(tools, "shell") {
		w.Fatalf("a call that may change files is not alone: %v", tools)
	}
}

// drain lets everything end well.
func (w *world) drain() {
	for range 1000 {
		switch a := w.settle(); {
		case a.Ask != nil:
			w.answer(a.Ask, api.Answer{Replied: &event.ModelReplied{}, Reply: event.Reply{Text: "done"}})
		case len(a.Offer) > 0:
			w.claim(a.Offer[0])
		case len(a.Watch) > 0:
			w.finish(a.Watch[0])
		case len(a.Children) > 0:
			w.store(w.state.Collect(a.Children[0].Call, Ending{Outcome: event.OK, Output: "report"})...)
		case len(w.activity.Approvals) > 0:
			w.command(w.state.Answer(api.AnswerRequest{Call: w.activity.Approvals[0], Allow: true, Note: "yes"}, w.run))
		case w.activity.Turn || w.activity.Queued > 0:
			w.command(w.state.Resume(api.Attachment{}, w.run))
		default:
			return
		}
	}
	w.Fatalf("the session does not end")
}

func TestAnySessionStaysValidAndLosesNothing(t *testing.T) { rapid.Check(t, anySession) }

func FuzzSession(f *testing.F) {
	const size = 4 << 10
	for seed := range byte(20) {
		choices := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{seed}).Read(choices)
		f.Add(choices)
	}
	play := rapid.MakeFuzz(anySession)
	f.Fuzz(func(t *testing.T, choices []byte) {
		// The zeros end the play, which would otherwise be skipped for want of choices.
		play(t, slices.Concat(choices[:min(len(choices), size)], make([]byte, 1<<10)))
	})
}

func anySession(t *rapid.T) {
	w := &world{T: t, state: New("s"), run: "r"}
	start := event.SessionStarted{Mode: event.Ask, Shell: "bash"}
	start.Body.Tools = append(Tools(), event.ToolSpec{Name: "shell", Effect: event.Exec}, event.ToolSpec{Name: "read", Effect: event.Read})
	w.store(event.New("start", "s", start))
	actions := map[string]func(*rapid.T){"": func(*rapid.T) { w.check() }}
	for name, move := range w.moves() {
		actions[name], actions["work, not "+name] = try(move), try(w.work)
	}
	t.Repeat(actions)
	w.checkRecovery()
	w.drain()

	calls, results := 0, 0
	for _, e := range w.log {
		switch p := payloadOf(e).(type) {
		case *event.ModelReplied:
			calls += len(p.Body.Calls)
		case *event.ToolRequested:
			calls++
		case *event.ToolFinished:
			results++
		}
	}
	if calls != results {
		t.Fatalf("%d calls have %d results", calls, results)
	}
	if slices.Sort(w.entered); !slices.Equal(w.entered, slices.Sorted(slices.Values(w.sent))) {
		t.Fatalf("sent %v, but %v left the queue", w.sent, w.entered)
	}

	// A fork from any event is idle, and its first request is valid.
	fork := &world{T: t, state: New("s"), run: "r"}
	past := event.HistoryInherited{Last: true}
	past.Body.Events = w.log[:rapid.IntRange(1, len(w.log)).Draw(t, "fork")]
	fork.store(event.New("start", "s", start), event.New("past", "s", past))
	if a := fork.next(); !a.Idle() {
		t.Fatalf("the fork wants %+v", a)
	}
	fork.command(fork.state.Send(api.SendRequest{Message: "m0", Text: "m0"}, fork.run))
	fork.drain()
	if fork.asked == nil {
		t.Fatal("the fork asked nothing")
	}
}

func TestErasedBodiesStillFold(t *testing.T) {
	s := New("s")
	for i, payload := range []any{
		&event.SessionStarted{}, &event.MessageQueued{Message: "m", Run: "r"}, &event.TurnStarted{Turn: "t", Message: "m"},
		&event.ModelReplied{}, &event.ToolStarted{Call: "c"}, &event.ToolFinished{Call: "c"}, &event.TurnFinished{Outcome: event.TurnDone},
	} {
		s.Apply(event.Event{Seq: int64(i + 1)}, payload)
	}
	if a := s.Next(Facts{Run: "r"}); !a.Idle() {
		t.Errorf("got %+v", a)
	}
}
