package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// busySession has a turn on "A" whose first reply waits for the gate.
func busySession(s *stack, first reply) (id string, gate chan struct{}) {
	gate = make(chan struct{})
	first.gate = gate
	s.model.play(first)
	id = s.session(event.Full)
	s.say(id, "A")
	eventually(s.t, "the model is asked", func() bool { return len(s.model.requests()) == 1 })
	return id, gate
}

func awaitTurns(s *stack, id string, n int) {
	s.t.Helper()
	s.must(eventlog.Until(s.ctx(), s.conn(), api.Query{Session: id, Type: event.TypeTurnFinished}, func(event.Event, any) bool {
		n--
		return n == 0
	}))
}

func userMessages(s *stack) string { return strings.Join(s.model.lastRequest().texts("user"), ",") }

// Case T6.
func TestQueueSurvivesStopAndRestart(t *testing.T) {
	s := newStack(t).up()
	id, _ := busySession(s, says("working"))
	b, c := s.say(id, "B"), s.say(id, "C")
	s.say(id, "D")
	do(s, api.EditMessage, api.EditRequest{Session: id, Message: b.Message, Text: "B2"})
	do(s, api.DeleteMessage, api.MessageRef{Session: id, Message: c.Message})
	do(s, api.StopSession, api.StopRequest{Session: id})
	awaitTurns(s, id, 1)
	s.crash()
	s.up()
	wantEqual(t, "status", do(s, api.ListSessions, api.ListRequest{}).Sessions[0].Status, api.Paused)
	do(s, api.ResumeSession, api.ResumeRequest{Session: id})
	awaitTurns(s, id, 3)
	wantEqual(t, "messages", userMessages(s), "A,B2,D")

	_, err := api.EditMessage.Call(s.ctx(), s.conn(), api.EditRequest{Session: id, Message: b.Message, Text: "late"})
	wantEqual(t, "a late edit is a conflict", api.Is(err, api.Conflict), true)
}

// Case T6.
func TestMessageSentAsATurnEnds(t *testing.T) {
	s := newStack(t).up()
	id := s.session(event.Full)
	var want []string
	for i := range 50 {
		want = append(want, fmt.Sprint("m", i))
		req := api.SendRequest{Session: id, Message: want[i], Text: want[i]}
		sent := do(s, api.SendMessage, req)
		do(s, api.SendMessage, req) // as a client that lost the reply would
		await[event.ModelReplied](s, id, sent.Seq)
	}
	awaitTurns(s, id, 50)
	wantEqual(t, "messages", userMessages(s), strings.Join(want, ","))
	wantEqual(t, "requests", len(s.model.requests()), 50)
}

func TestReorderAndStopAndRunThis(t *testing.T) {
	s := newStack(t).up()
	id, _ := busySession(s, runs("touch never"))
	s.say(id, "B")
	do(s, api.ReorderQueue, api.ReorderRequest{Session: id, Order: []string{s.say(id, "C").Message}})
	do(s, api.SendMessage, api.SendRequest{Session: id, Text: "now", Delivery: api.Now})
	awaitTurns(s, id, 4)
	wantEqual(t, "messages", userMessages(s), "A,now,C,B")
	wantEqual(t, "outcomes", outcomes(s), "")
}

func TestSteeringEntersAfterTheReplysResults(t *testing.T) {
	s := newStack(t).up()
	id, gate := busySession(s, runs("echo 1", "echo 2"))
	do(s, api.SendMessage, api.SendRequest{Session: id, Text: "left a bit", Delivery: api.Steer})
	close(gate)
	awaitTurns(s, id, 1)
	var roles []string
	for _, m := range s.model.lastRequest().Messages {
		roles = append(roles, m.Role)
	}
	wantEqual(t, "roles", strings.Join(roles, " "), "system user assistant tool tool user")
	wantEqual(t, "messages", userMessages(s), "A,left a bit")
}

func TestApprovalSurvivesARestartAndCountsOnce(t *testing.T) {
	s := newStack(t).up()
	s.model.play(runs("echo x >> count", "echo y >> count"))
	id := s.session(event.Ask)
	s.say(id, "go")
	e, asked := await[event.ApprovalRequested](s, id, 0)
	s.crash()
	s.up()
	wantEqual(t, "pending", do(s, api.ListApprovals, api.None{}).Approvals[0].Call, asked.Call)
	wantEqual(t, "count", s.read("count"), "")

	path := "/api/sessions/" + id + "/approvals/" + asked.Call
	status, _ := s.fetch(s.request("ui", "POST", path, `{"allow":true}`))
	wantEqual(t, "first answer", status, 200)
	status, body := s.fetch(s.request("agent", "POST", path, `{"allow":false}`))
	wantEqual(t, "second answer", status, 409)
	wantText(t, body, "too late")

	_, second := await[event.ApprovalRequested](s, id, e.Seq)
	do(s, api.AnswerApproval, api.AnswerRequest{Session: id, Call: second.Call, Note: "not that one"})
	awaitTurns(s, id, 1)
	wantEqual(t, "count", s.read("count"), "x\n")
	wantText(t, s.model.lastRequest().last(), "refused", "not that one")
	wantEqual(t, "pending", len(do(s, api.ListApprovals, api.None{}).Approvals), 0)
}

func TestHeadlessRunDeniesAndSaysSo(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("echo x > count"))
	wantText(t, s.muyu("run", "--mode", "ask", "go").stderr, "Denied a shell call", "no terminal")
	wantEqual(t, "count", s.read("count"), "")
	wantEqual(t, "outcomes", outcomes(s), "denied")
}
