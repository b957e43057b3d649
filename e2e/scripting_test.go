package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func subscribe(s *stack, args ...string) *process {
	p := s.start(append([]string{"on"}, args...)...)
	eventually(s.t, "the subscriber follows", func() bool { return strings.Contains(p.stderr.String(), "follows from") || p.over() })
	return p
}

func TestSubscriberGetsWhatItMissed(t *testing.T) {
	s := newStack(t).up()
	s.ok("run", "before its time")
	args := []string{"message.*,turn.*", "--name", "phone", "--", "sh", "-c", "cat >> got"}
	after := fmt.Sprint(s.events("--type", "turn.finished")[0].Seq)
	first := subscribe(s, args...)
	wantText(t, s.muyu(append([]string{"on"}, args...)...).stderr, "the subscriber phone is running")
	s.must(first.Process.Kill())
	for range 3 {
		s.ok("run", "$(touch injected) `touch injected` 木鱼")
	}
	wantEqual(t, "subscriber", fmt.Sprint(do(s, api.ListSubscribers, api.None{}).Subscribers[0].Lag), "9")
	s.crash()
	s.up()
	subscribe(s, args...)
	complete := func() bool { return s.read("got") == s.ok("events", "--after", after, "--type", args[0]) }
	eventually(t, "it has every event, in order", complete)

	s.crash() // and one that stays up outlasts the stack
	s.up()
	s.ok("run", "more")
	eventually(t, "it has the new events too", complete)
	wantEqual(t, "lines", strings.Count(s.read("got"), "\n"), 12)
}

func TestFailingSubscriberBacksOffAndDelaysNobody(t *testing.T) {
	s := newStack(t).up()
	s.ok("run", "one")
	subscribe(s, "turn.finished", "--name", "flaky", "--after", "0", "--", "sh", "-c", "[ -e mended ] && cat >> got")
	subscribe(s, "*", "--name", "slow", "--", "sh", "-c", "exec >&- 2>&-; until [ -e mended ] || [ ! -e $PWD ]; do sleep 0.1; done")
	s.ok("run", "two")
	eventually(t, "the failure shows", func() bool { return strings.Contains(s.ok("subscribers"), "failing  2") })
	wantText(t, s.ok("subscribers"), "exit status 1")
	s.write("mended", "")
	eventually(t, "both arrive", func() bool { return strings.Count(s.read("got"), "\n") == 2 })

	wantText(t, s.muyu("on", "turn.ended", "--name", "x", "--", "true").stderr, `no event has the type "turn.ended"`)
	wantText(t, s.muyu("on", "*", "--name", "../x", "--", "true").stderr, "name must be")
	wantText(t, s.muyu("subscribers", "--remove", "x").stderr, `no subscriber "x"`)
}

func TestWait(t *testing.T) {
	s := newStack(t).up()
	id, gate := busySession(s, says("done"))
	wantEqual(t, "exit while it is busy", s.muyu("wait", id, "--timeout", "300ms").code, 1)
	waiting := s.start("wait", id)
	close(gate)
	wantEqual(t, "exit", waiting.wait().code, 0)
	wantEqual(t, "turns", len(all[event.TurnFinished](s)), 1)
	s.model.play(reply{raw: refuse(402, "no balance")})
	s.say(id, "again")
	wantText(t, s.muyu("wait", id).stderr, "the turn failed", "has no balance")
	wantText(t, s.muyu("wait", "nope").stderr, "no session")
}

// scriptEnv is the environment after `eval "$(muyu env)"`.
func scriptEnv(s *stack) []string {
	return append(os.Environ(), strings.Fields(strings.ReplaceAll(s.ok("env", "--format", "sh"), "export ", ""))...)
}

func TestExamplesFollowTheLog(t *testing.T) {
	for name, args := range map[string][]string{"curl": {"sh", "follow.sh"}, "python3": {"python3", "follow.py"}, "node": {"node", "follow.mjs"}, "go": nil} {
		t.Run(name, func(t *testing.T) {
			need(t, name)
			s := newStack(t).up()
			if name == "go" {
				args = []string{filepath.Join(s.dir, "follow")}
				s.must(exec.Command("go", "build", "-o", args[0], "../examples/follow").Run())
			}
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Dir, cmd.Env, cmd.WaitDelay = "../examples/follow", scriptEnv(s), 1
			s.ok("run", "one")
			example := s.launch(cmd)
			eventually(t, "it catches up", func() bool { return example.stdout.String() != "" })
			if name != "curl" { // the others reconnect
				s.kill("ui")
				s.kill("bus")
			}
			s.ok("run", "two")
			ends := s.events("--type", "turn.finished")
			want := fmt.Sprintf("%d turn.finished\n%d turn.finished\n", ends[0].Seq, ends[1].Seq)
			eventually(t, "it prints "+want, func() bool { return example.stdout.String() == want })
		})
	}
}

func TestNATSCommandLineReadsAndNothingElse(t *testing.T) {
	nats := need(t, "nats")
	s := newStack(t).up()
	start := func(args ...string) *process {
		cmd := exec.Command(nats, append([]string{"--no-context", "--timeout=30s"}, args...)...)
		cmd.Env = scriptEnv(s)
		return s.launch(cmd)
	}
	listener := start("sub", "muyu.events.*.turn.finished", "--count=1")
	eventually(t, "it receives an event", func() bool {
		s.ok("run", "go")
		return listener.over()
	})
	wantText(t, listener.wait().stdout, `"type":"turn.finished"`)
	wantText(t, start("request", "muyu.read.log.read", `{"after":0,"type":"turn.*"}`).wait().stdout, `"type":"turn.started"`)
	batch := string(event.JSON(api.AppendRequest{Events: notices("a", 0, 1)}))
	for _, subject := range []string{api.AppendEvents.Subject(), "muyu.events.a.notice.posted", "anything"} {
		r := start("pub", subject, batch).wait()
		wantText(t, strings.ToLower(r.stdout+r.stderr), "permissions violation")
	}
	wantEqual(t, "events", len(s.events("--session", "a")), 0)
}

func TestEventsFitThePublishedSchema(t *testing.T) {
	s := newStack(t)
	s.model.play(reply{raw: refuse(500, "oops")}, runs("echo hi > a; false"), calls("task", `{"prompt":"p"}`), says("report"),
		calls("todo", `{"items":[{"text":"a","status":"done"}]}`), calls("muyu_oracle", `{"question":"q"}`), calls("ask_user", `{"question":"q"}`))
	s.ok("run", "--mode", "full", "go")
	var schema jsonschema.Schema
	text, err := os.ReadFile("../docs/events.schema.json")
	s.must(err)
	s.must(json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	s.must(err)
	check := func(line string) error {
		var instance any
		s.must(json.Unmarshal([]byte(line), &instance))
		return resolved.Validate(instance)
	}
	for line := range strings.Lines(s.ok("events")) {
		if err := check(line); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
	if check(strings.Replace(s.ok("events", "--type", "model.failed"), `"attempt":1`, `"attempt":"one"`, 1)) == nil {
		t.Error("the schema accepts a wrong event")
	}
}
