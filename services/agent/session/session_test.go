package session

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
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
	_ = flag.Set("rapid.checks", "300")
	_ = flag.Set("rapid.steps", "80")
}

// world plays all that is around a session: people, the model, workers and crashes.
type world struct {
	*rapid.T
	log      []event.Event
	state    *State
	activity activity.Activity
	run      string
	asked    []json.RawMessage // the last request
	sent     []string          // messages, each its own text
	deleted  []string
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
		w.log = append(w.log, e)
		w.state.Apply(event.Event{Seq: int64(len(w.log))}, payloadOf(e))
		w.activity.Apply(payloadOf(e))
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

func pick[T any](w *world, from []T) T {
	if len(from) == 0 {
		w.Skip()
	}
	return rapid.SampledFrom(from).Draw(w.T, "which")
}

func (w *world) answer(ask *Ask, answer api.Answer) {
	if !slices.EqualFunc(w.asked, ask.Messages[:min(len(w.asked), len(ask.Messages))], func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
		w.Fatalf("the request does not extend the last:\n%s\n%s", w.asked, ask.Messages)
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
	w.asked = ask.Messages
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
			w.command(w.state.Answer(api.AnswerRequest{Call: pick(w, w.activity.Approvals), Allow: pick(w, []bool{true, true, false})}, w.run))
		},
		"lose": func() { w.store(w.state.Lost(pick(w, w.next().Watch).Call)...) },
	}
}

// work lets the model and the workers take one step.
func (w *world) work() {
	switch a := w.next(); {
	case a.Ask != nil && pick(w, []bool{true, false, false, false}):
		w.answer(a.Ask, api.Answer{Failed: &event.ModelFailed{Attempt: a.Ask.Attempt, RetryMS: pick(w, []int64{0, 5})}, Note: "again"})
	case a.Ask != nil:
		reply := event.Reply{Text: "text"}
		for i := range pick(w, []int{0, 1, 3}) {
			reply.Calls = append(reply.Calls, event.ModelCall{ID: fmt.Sprint(i), Tool: pick(w, []string{"shell", "read", "nope"}), Arguments: `{"command":"x"}`})
		}
		w.answer(a.Ask, api.Answer{Replied: &event.ModelReplied{}, Reply: reply})
	case len(a.Offer) > 0:
		w.claim(pick(w, a.Offer))
	default:
		w.finish(pick(w, a.Watch))
	}
}

func (w *world) check() {
	refolded := New("s")
	for i, e := range w.log {
		refolded.Apply(event.Event{Seq: int64(i + 1)}, payloadOf(e))
	}
	if got, want := refolded.Next(Facts{Run: w.run}), w.next(); !reflect.DeepEqual(got, want) {
		w.Fatalf("after a kill: %+v\nunbroken: %+v", got, want)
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
		case len(w.activity.Approvals) > 0:
			w.command(w.state.Answer(api.AnswerRequest{Call: w.activity.Approvals[0], Allow: true}, w.run))
		case w.activity.Turn || w.activity.Queued > 0:
			w.command(w.state.Resume(api.Attachment{}, w.run))
		default:
			return
		}
	}
	w.Fatalf("the session does not end")
}

func TestAnySessionStaysValidAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := &world{T: t, state: New("s"), run: "r"}
		start := event.SessionStarted{Mode: event.Ask, Shell: "bash"}
		start.Body.Tools = []event.ToolSpec{{Name: "shell", Effect: event.Exec}, {Name: "read", Effect: event.Read}}
		w.store(event.New("start", "s", start))
		actions := map[string]func(*rapid.T){"": func(*rapid.T) { w.check() }}
		for name, move := range w.moves() {
			actions[name] = func(*rapid.T) { move() }
			actions["work, not "+name] = func(*rapid.T) { w.work() }
		}
		t.Repeat(actions)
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
			case *event.MessageDeleted:
				w.deleted = append(w.deleted, p.Message)
			}
		}
		if calls != results {
			t.Fatalf("%d calls have %d results", calls, results)
		}
		history := fmt.Sprintf("%s", w.state.history.messages)
		for _, id := range w.sent {
			if got := strings.Count(history, `"content":"`+id+`"`); (got == 1) == slices.Contains(w.deleted, id) || got > 1 {
				t.Fatalf("%s is in the history %d times; deleted: %v", id, got, w.deleted)
			}
		}
	})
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
