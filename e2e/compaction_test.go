package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

var overflows = reply{raw: refuse(400, "This model's maximum context length is 8 tokens.")}

func (r request) wantsSummary() bool { return len(r.Tools) == 0 }

// Case T4.
func TestOverflowEndsAfterThreeAttempts(t *testing.T) {
	s := newStack(t)
	s.ok("run", "first")
	s.model.answer(func(request) reply { return overflows })
	r := s.muyu("run", "--continue", "second")
	wantEqual(t, "exit", r.code, 1)
	wantText(t, r.stderr, "overflows the model's context", "larger context")
	wantEqual(t, "attempts", len(s.model.requests())-1, 3)

	s.model.play() // a larger model
	s.ok("run", "--continue")
	wantEqual(t, "messages", userMessages(s), "first,second")
}

// Case T5.
func TestCompactionKeepsTheRequestTheRulesAndTheTodos(t *testing.T) {
	s := newStack(t)
	s.write("AGENTS.md", "Always use tabs, 永远。")
	var replies []reply
	for i := range 5 {
		replies = append(replies, runs(fmt.Sprintf("seq 1000 2000 | sed s/^/old%d-/", i)))
	}
	s.model.play(replies...)
	s.ok("run", "--mode", "full", "task A")

	const b = "task B: 一字不差\n  <exactly> this"
	todo := calls("todo", object{"items": []object{{"text": "write the B tests", "status": "doing"}}})
	s.model.play(todo, runs("echo latest"), overflows, says("The user asked for A."), says("B is done."))
	wantEqual(t, "answer", s.ok("run", "--continue", b), "B is done.\n")

	requests := s.model.requests()
	summary, next := requests[len(requests)-2], requests[len(requests)-1]
	if !summary.wantsSummary() || strings.Contains(summary.last(), "old0-1500") {
		t.Errorf("old output was not pruned for the summary: %.2000s", summary.raw)
	}
	wantText(t, summary.last(), "task A", "old0-1000", "latest")
	wantText(t, next.texts("system")[0], "Always use tabs, 永远。")
	wantText(t, next.texts("user")[0], "The user asked for A.", "[doing] write the B tests")
	wantEqual(t, "request", strings.Join(next.texts("user")[1:], "|"), b)
	wantEqual(t, "results", len(next.texts("tool")), 1)
	wantText(t, s.ok("events", "--type", "tool.finished"), "old0-1500")

	// A new stack rebuilds the same history from the log.
	s.ok("run", "--continue", "more")
	if !strings.HasPrefix(string(s.model.lastRequest().raw), strings.TrimSuffix(string(next.raw), "]}")) {
		t.Error("the request after a restart does not extend the compacted one")
	}
}

func TestCompactOnRequest(t *testing.T) {
	s := newStack(t)
	s.model.play(says("a long answer"), says("short summary"))
	s.ok("run", "task A")
	wantText(t, s.muyu("run", "--continue", "/compact").stderr, "short summary")
	wantEqual(t, "summary", all[event.ModelReplied](s)[1].Summary, true)
	s.ok("run", "--continue", "task B")
	last := s.model.lastRequest()
	wantEqual(t, "messages", len(last.Messages), 3)
	wantText(t, last.texts("user")[0], "short summary")
}

func TestNearlyFullContextIsCompacted(t *testing.T) {
	s := priced(newStack(t))
	s.model.play(runs("echo hi"), says("a summary"))
	s.ok("run", "--mode", "full", "--model", "work/tight", "go")
	wantEqual(t, "reason", all[event.CompactionStarted](s)[0].Reason, "size")
	wantText(t, userMessages(s), "a summary", ",go")
}
