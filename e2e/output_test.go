package e2e

import (
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestQueuedRunPrintsOnlyItsOwnAnswer(t *testing.T) {
	s := newStack(t).up()
	gate := make(chan struct{})
	first := says("theirs")
	first.gate = gate
	s.model.play(first, says("mine"))
	id := s.session(event.Full)
	s.say(id, "one")
	run := s.start("run", "--session", id, "two")
	eventually(t, "both are queued", func() bool { return len(all[event.MessageQueued](s)) == 2 })
	close(gate)
	wantEqual(t, "answer", run.wait().stdout, "mine\n")
}
