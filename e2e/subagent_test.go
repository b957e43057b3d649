package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// delegates has the root give each command to a subagent, which runs it and reports its output.
func delegates(s *stack, commands ...string) {
	s.model.answer(func(r request) (next reply) {
		first, results := r.texts("user")[0], r.texts("tool")
		switch command, isChild := strings.CutPrefix(first, "run: "); {
		case len(results) > 0:
			return says("report: " + strings.Join(results, ""))
		case isChild:
			return runs(command)
		}
		for _, command := range commands {
			next.calls = append(next.calls, call{"task", object{"prompt": "run: " + command}})
		}
		return next
	})
}

func TestSubagentsReportAndChangeFilesOneAtATime(t *testing.T) {
	s := newStack(t)
	var commands []string
	for i := range 6 {
		commands = append(commands, fmt.Sprintf("mkdir lock && sleep 0.05 && rmdir lock && echo alone%d", i))
	}
	delegates(s, commands...)
	wantText(t, s.ok("run", "--mode", "full", "go"), "alone0", "alone1", "alone2", "alone3", "alone4", "alone5")
	for _, p := range all[event.ToolFinished](s) {
		wantEqual(t, "the "+p.Tool+" call took time", p.MS >= 50, true)
	}
	running, most := 0, 0
	for _, e := range s.events("--type", "turn.*") {
		running += map[string]int{event.TypeTurnStarted: 1, event.TypeTurnFinished: -1}[e.Type]
		most = max(most, running)
	}
	if most < 3 || most > 5 {
		t.Errorf("%d turns ran at once; want the root and up to four subagents", most)
	}
	s.ok("run", "--continue", "again") // the folder's latest session is the root
	wantEqual(t, "messages", userMessages(s), "go,again")
}

func TestSubagentDepthIsBounded(t *testing.T) {
	s := newStack(t)
	s.model.answer(func(r request) reply {
		if results := r.texts("tool"); len(results) > 0 {
			return says(">" + results[0])
		}
		return calls("task", object{"prompt": "deeper"})
	})
	wantText(t, s.ok("run", "go"), `>>>There is no tool named "task"`)
}

// Case T7.
func TestSubagentsApprovalSurvivesARestart(t *testing.T) {
	s := newStack(t).up()
	delegates(s, "echo x >> count")
	root := s.session(event.Ask)
	s.say(root, "go")
	e, asked := await[event.ApprovalRequested](s, "", 0)
	s.crash()
	s.up()
	await[event.SessionPaused](s, root, 0)
	wantEqual(t, "inbox", do(s, api.ListApprovals, api.None{}).Approvals[0].Session, e.Session)

	_, err := api.ConfigureSession.Call(s.ctx(), s.conn(), api.ConfigureRequest{Session: e.Session, Mode: event.Full})
	wantEqual(t, "raising a subagent's rights is a conflict", api.Is(err, api.Conflict), true)
	answer := api.AnswerRequest{Session: e.Session, Call: asked.Call, Allow: true}
	do(s, api.AnswerApproval, answer)
	_, err = api.AnswerApproval.Call(s.ctx(), s.conn(), answer)
	wantText(t, fmt.Sprint(err), "too late")
	awaitTurns(s, root, 1)
	wantEqual(t, "count", s.read("count"), "x\n")

	r := s.muyu("run", "--mode", "ask", "headless")
	wantText(t, r.stderr, "Denied a shell call")
	wantText(t, r.stdout, "refused")
	wantEqual(t, "count", s.read("count"), "x\n")
}

func TestStoppingATurnStopsItsSubagents(t *testing.T) {
	s := newStack(t).up()
	delegates(s, "echo x >> count; sleep 60", "echo x >> count; sleep 60")
	root := s.session(event.Full)
	s.say(root, "go")
	eventually(t, "a subagent's command runs", func() bool { return s.read("count") != "" })
	s.kill("agent")
	do(s, api.StopSession, api.StopRequest{Session: root})
	awaitTurns(s, root, 1)
	wantEqual(t, "outcomes", strings.Join(slices.Compact(strings.Fields(outcomes(s))), " "), "cancelled")
	wantEqual(t, "turns", len(all[event.TurnFinished](s)), len(all[event.TurnStarted](s)))
}
