package e2e

import (
	"encoding/json"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// An interrupted turn's question may reach the adapter after that of the next turn.
func TestLateQuestionDoesNotFailTheNewOne(t *testing.T) {
	s := newStack(t).up()
	s.model.play(reply{text: "cut", gate: make(chan struct{})}, says("late"), says("wanted"))
	agent, ctx, session := s.connect(api.Service), s.ctx(), event.NewID()
	ask := func(id string) (api.Answer, error) {
		return api.AskModel.Call(ctx, agent, api.Question{
			QuestionRef: api.QuestionRef{Session: session, ID: id}, Attempt: 1, Messages: []json.RawMessage{[]byte(`{"role":"user","content":"hi"}`)},
		})
	}
	first := make(chan error, 1)
	go func() {
		_, err := ask("new")
		first <- err
	}()
	eventually(t, "the model is asked", func() bool { return len(s.model.requests()) == 1 })
	_, err := ask("old")
	s.must(err)
	if err := <-first; !api.Is(err, api.Unavailable) {
		t.Fatalf("got %v, on which the agent would not ask again", err)
	}
	answer, err := ask("new")
	s.must(err)
	wantEqual(t, "the reply", answer.Reply.Text, "wanted")
}
