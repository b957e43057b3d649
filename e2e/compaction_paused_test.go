package e2e

import (
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestPausedTurnRefusesToBeCompacted(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("echo hi"), says("the answer"))
	wantText(t, s.fails("run", "--mode", "full", "--max-steps", "1", "go"), "max_steps")
	wantText(t, s.fails("run", "--continue", "/compact"), "is paused")
	wantEqual(t, "answer", s.ok("run", "--continue"), "the answer\n")
}

func TestCompactReturnsWhenTheTurnPausesFirst(t *testing.T) {
	s := newStack(t).up()
	s.model.play(runs("until [ -e go ]; do sleep 0.02; done"))
	session := s.session(event.Full)
	do(s, api.SendMessage, api.SendRequest{Session: session, Text: "go", Attachment: api.Attachment{Budget: event.Budget{Steps: 1}}})
	await[event.ToolStarted](s, session, 0)
	compact := s.start("run", "--session", session, "/compact")
	await[event.CompactionStarted](s, session, 0)
	s.write("go", "")
	r := compact.wait()
	wantEqual(t, "exit", r.code, 1)
	wantText(t, r.stderr, "max_steps")
}
