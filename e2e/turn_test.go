package e2e

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func types(events []event.Event) string {
	var names []string
	for _, e := range events {
		names = append(names, e.Type)
	}
	return strings.Join(names, " ")
}

func outcomes(s *stack) string {
	var list []string
	for _, p := range all[event.ToolFinished](s) {
		list = append(list, string(p.Outcome))
	}
	return strings.Join(list, " ")
}

// wantPrefixStable checks that each request is the one before, byte for byte, and then some.
func wantPrefixStable(s *stack) {
	s.t.Helper()
	requests := s.model.requests()
	for i := 1; i < len(requests); i++ {
		if before := bytes.TrimSuffix(requests[i-1].raw, []byte("]}")); !bytes.HasPrefix(requests[i].raw, before) {
			s.t.Errorf("request %d does not extend the one before:\n%s\n%s", i+1, before, requests[i].raw)
		}
	}
}

func TestTaskRunsEndToEnd(t *testing.T) {
	s := newStack(t)
	s.env = append(s.env, "LENT_BY_CALLER=lent")
	s.model.play(runs("echo $LENT_BY_CALLER; pwd"), says("All done."))
	wantEqual(t, "answer", s.ok("run", "--mode", "full", "look around"), "All done.\n")
	wantText(t, s.model.lastRequest().last(), "lent\n", s.dir)
	wantEqual(t, "events", types(s.events("--type", "session.*,message.*,turn.*,model.*,tool.*")),
		"session.started message.queued turn.started model.replied tool.started tool.finished model.replied turn.finished")
	wantEqual(t, "usage", all[event.ModelReplied](s)[0].Usage, event.Usage{Prompt: 100, Cached: 64, Completion: 10})
	wantPrefixStable(s)
}

// Case T1: however the first call is cut short, it runs once, the second never, and the session goes on.
func TestEachCallHasOneResult(t *testing.T) {
	for name, c := range map[string]struct {
		cut  func(*stack, *process)
		want string
	}{
		"Ctrl-C": {func(s *stack, run *process) {
			s.must(run.Process.Signal(os.Interrupt))
			wantEqual(s.t, "exit", run.wait().code, 130)
		}, "cancelled cancelled"},
		"the client is killed": {func(s *stack, run *process) {
			s.must(run.Process.Kill())
			await[event.TurnFinished](s, "", 0)
		}, "cancelled cancelled"},
		"everything is killed": {func(s *stack, run *process) {
			s.crash()
			r := run.wait()
			wantEqual(s.t, "exit", r.code, 1)
			wantText(s.t, r.stderr, "the services have stopped")
		}, "cancelled unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t).up()
			s.model.play(runs("echo x >> count; sleep 60", "echo y >> count"))
			run := s.start("run", "--mode", "full", "go")
			eventually(t, "the first call runs", func() bool { return s.read("count") != "" })
			c.cut(s, run)
			s.ok("run", "--continue", "hi")
			wantEqual(t, "last message", s.model.lastRequest().last(), "hi")
			wantEqual(t, "count", s.read("count"), "x\n")
			wantEqual(t, "outcomes", strings.Join(slices.Sorted(strings.FieldsSeq(outcomes(s))), " "), c.want)
			wantPrefixStable(s)
		})
	}
}

// Case T3.
func TestReasoningGoesBackUnchanged(t *testing.T) {
	s := newStack(t)
	first := runs("true")
	first.reasoning = "先想一想 <b> & \"quotes\"\n\u2028 "
	s.model.play(first, says("no reasoning here"))
	s.ok("run", "--mode", "full", "go")
	s.ok("run", "--continue", "again") // on a new stack
	var got []string
	for _, m := range s.model.lastRequest().Messages {
		if m.Role == "assistant" {
			got = append(got, m.Reasoning)
		}
	}
	wantEqual(t, "reasoning", fmt.Sprintf("%q", got), fmt.Sprintf("%q", []string{first.reasoning, " "}))
	wantPrefixStable(s)
}

func TestTurnIsPausedAfterAFullRestart(t *testing.T) {
	s := newStack(t).up()
	s.model.play(reply{text: "hm", gate: make(chan struct{})}, says("back"))
	id := s.session(event.Full)
	s.say(id, "go")
	eventually(t, "the model is asked", func() bool { return len(s.model.requests()) == 1 })
	s.crash()
	s.up()
	await[event.SessionPaused](s, id, 0)
	wantEqual(t, "status", do(s, api.ListSessions, api.ListRequest{}).Sessions[0].Status, api.Paused)
	wantEqual(t, "requests", len(s.model.requests()), 1)
	wantEqual(t, "answer", s.ok("run", "--session", id), "back\n")
}

func TestMaxSteps(t *testing.T) {
	s := newStack(t)
	s.model.answer(func(request) reply { return runs("echo x >> count; wc -l count") })
	r := s.muyu("run", "--mode", "full", "--max-steps", "3", "go")
	wantEqual(t, "exit", r.code, 1)
	wantText(t, r.stderr, "paused, because the turn reached its max_steps")
	wantEqual(t, "count", s.read("count"), "x\nx\nx\n")
}

func TestModelIsToldOfABadCall(t *testing.T) {
	s := newStack(t)
	s.model.play(reply{calls: []call{{"no such.tool", "{}"}, {"shell", `{"cmd":"ls"}`}, {"shell", "{}"}}})
	s.ok("run", "--mode", "full", "go")
	wantText(t, strings.Join(s.model.lastRequest().texts("tool"), "\n"), `no tool named "no such.tool"`, `unknown field "cmd"`, `"command" is required`)
}

func TestPersonsOwnCommandReachesTheModel(t *testing.T) {
	s := newStack(t).up()
	id := s.session(event.Ask)
	got := do(s, api.RunTool, api.RunRequest{Session: id, Tool: "shell", Args: asJSON(object{"command": "echo $((6*7))"})})
	wantText(t, got.Output, "42")
	s.say(id, "what was that?")
	await[event.TurnFinished](s, id, 0)
	wantText(t, s.model.lastRequest().texts("user")[0], "[Muyu] The user called shell", "42")
}

func TestSessionsRunSideBySide(t *testing.T) {
	s := newStack(t).up()
	const sessions = 8
	// No command ends until all have started.
	s.model.answer(func(r request) reply {
		if r.Messages[len(r.Messages)-1].Role == "tool" {
			return says("done")
		}
		return runs(fmt.Sprintf(`touch %s; until [ $(ls | wc -l) -eq %d ]; do sleep 0.05; done`, r.last(), sessions))
	})
	var ids []string
	for i := range sessions {
		ids = append(ids, s.session(event.Full))
		s.say(ids[i], fmt.Sprint("file", i))
	}
	for _, id := range ids {
		_, finished := await[event.TurnFinished](s, id, 0)
		wantEqual(t, "outcome", finished.Outcome, event.TurnDone)
	}
	wantEqual(t, "outcomes", outcomes(s), strings.TrimSpace(strings.Repeat("ok ", sessions)))
}

func TestLargeMessagesTravelWhole(t *testing.T) {
	s := newStack(t)
	text := strings.Repeat("木鱼 \"q\" <&>\n", 200_000) + "end" // 3 MB
	s.model.play(says(text))
	cmd := s.command("run")
	cmd.Stdin = strings.NewReader(text)
	r := s.launch(cmd).wait()
	if r.code != 0 || r.stdout != text+"\n" || s.model.lastRequest().last() != text || all[event.MessageQueued](s)[0].Body.Text != text {
		t.Errorf("the text was changed on its way: exit %d, %d bytes out, %s", r.code, len(r.stdout), r.stderr)
	}
}

func TestPipedInputThatIsNotUTF8IsRefused(t *testing.T) {
	s := newStack(t)
	cmd := s.command("run", "read this")
	cmd.Stdin = strings.NewReader("\xc4\xbe\xd3\xe3")
	wantText(t, s.launch(cmd).wait().stderr, "not UTF-8")
	wantEqual(t, "requests", len(s.model.requests()), 0)
}
