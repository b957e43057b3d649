package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestQuestionSurvivesARestart(t *testing.T) {
	s := newStack(t).up()
	question := calls("ask_user", object{"question": "Which one?", "options": []string{"red", "blue"}})
	s.model.play(question)
	id := s.session(event.Full)
	s.say(id, "go")
	_, asked := await[event.ApprovalRequested](s, id, 0)
	s.crash()
	s.up()
	answer := api.AnswerRequest{Session: id, Call: asked.Call, Allow: true}
	_, err := api.AnswerApproval.Call(s.ctx(), s.conn(), answer)
	wantEqual(t, "an answer with no words is invalid", api.Is(err, api.Invalid), true)
	answer.Note = "蓝色"
	do(s, api.AnswerApproval, answer)
	awaitTurns(s, id, 1)
	wantEqual(t, "result", s.model.lastRequest().last(), "蓝色")

	s.model.play(question)
	wantText(t, s.muyu("run", "headless").stderr, "Which one?", "2. blue", "Left unanswered")
	wantText(t, s.model.lastRequest().last(), "Nobody can answer")
}

func TestPlanIsApprovedAndCarriedOut(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("echo early >> log"), says("1. Write the log."), runs("echo late >> log"))
	wantText(t, s.muyu("run", "--mode", "plan", "go").stderr, "--approve-plan")
	wantText(t, s.model.lastRequest().texts("user")[0], "Plan mode is on")
	wantEqual(t, "plan", all[event.PlanProposed](s)[0].Body.Text, "1. Write the log.")

	s.ok("run", "--continue", "--approve-plan", "--mode", "full")
	wantEqual(t, "log", s.read("log"), "late\n")
	wantText(t, userMessages(s), "Plan mode is off", "I approve the plan")
	wantText(t, s.muyu("run", "--continue", "--approve-plan").stderr, "no plan that waits")
	wantPrefixStable(s)
}

func TestFinishingTheTodosRingsTheFinale(t *testing.T) {
	s := newStack(t).up()
	list := func(status string) object { return object{"items": []object{{"text": "one", "status": status}}} }
	wantText(t, s.tool("todo", list("finished")).Output, "pending, doing or done")
	wantEqual(t, "output", s.tool("todo", list("doing")).Output, "0 of 1 done.")
	wantEqual(t, "output", s.tool("todo", list("done")).Output, "1 of 1 done.")
	eventually(t, "the fish is struck", func() bool { return strings.Contains(s.ok("events", "--type", "fish.struck"), `"finale"`) })
}

func TestImagesGoOnlyToAModelThatTakesThem(t *testing.T) {
	s := priced(newStack(t))
	var sent []byte
	s.model.serveAll(func(w http.ResponseWriter, r *http.Request) {
		s.model.mu.Lock()
		defer s.model.mu.Unlock()
		sent, _ = io.ReadAll(r.Body)
		sendDelta(w, object{"content": "a dot"}, "stop")
	})
	s.write("dot.gif", "GIF89a.")
	s.write("notes.txt", "text")
	s.ok("run", "--image", "dot.gif", "what is it?")
	wantText(t, s.muyu("run", "--image", "dot.gif", "--model", "work/tight", "and you?").stderr, "takes no images")
	wantText(t, s.muyu("run", "--image", "notes.txt", "this?").stderr, "notes.txt is not a PNG")
	s.model.mu.Lock()
	defer s.model.mu.Unlock()
	wantText(t, string(sent), `"text":"what is it?"`, `"image_url":{"url":"data:image/gif;base64,R0lGODlhLg=="}`)
}

func TestAForkKeepsAPlanThatWaits(t *testing.T) {
	s := newStack(t).up()
	s.model.play(says("1. Write the log."))
	s.ok("run", "--mode", "plan", "go")
	proposed, _ := await[event.PlanProposed](s, "", 0)
	fork := func() string { return strings.TrimSpace(s.ok("sessions", "fork", proposed.Session)) }
	for _, id := range []string{fork(), proposed.Session} {
		s.ok("run", "--session", id, "--approve-plan")
		wantText(t, userMessages(s), "Plan mode is off", "I approve the plan")
	}
	wantEqual(t, "approvals", len(all[event.PlanApproved](s)), 2)
	wantText(t, s.fails("run", "--session", fork(), "--approve-plan"), "no plan that waits")
}
