//go:build unix

package e2e

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestAKilledRunIsNotListedAsRunning(t *testing.T) {
	s := newStack(t)
	for _, then := range []func(){s.awaitGone, func() {}} {
		s.write("began", "")
		s.model.play(runs("echo yes > began; sleep 600"))
		run := s.start("run", "--mode", "full", "go")
		eventually(t, "the command runs", func() bool { return s.read("began") != "" })
		s.must(run.Process.Kill())
		run.wait()
		then()
		if list := s.ok("sessions"); strings.Contains(list, "running") {
			t.Error(list)
		}
	}
}

func TestAPersonsOwnQuestionIsPut(t *testing.T) {
	s := newStack(t).up()
	const question = `{"question":"Which?","options":["red","blue"]}`
	script := s.start("tool", "ask_user", question)
	asked, p := await[event.ApprovalRequested](s, "", 0)
	eventually(t, "it says what it waits for", func() bool { return strings.Contains(script.stderr.String(), "muyu approvals answer "+p.Call) })
	do(s, api.AnswerApproval, api.AnswerRequest{Session: asked.Session, Call: p.Call, Allow: true, Note: "red"})
	wantText(t, script.wait().stdout, `"output":"red"`)

	cmd := s.command("tool", "ask_user", question)
	tty, err := pty.Start(cmd)
	s.must(err)
	defer tty.Close()
	_, err = io.WriteString(tty, "2\n")
	s.must(err)
	shown, _ := io.ReadAll(tty) // it ends in an error when the command does
	s.must(cmd.Wait())
	wantText(t, string(shown), "2. blue", `"output":"blue"`)
}

func TestRunWarnsOfAServerThatDidNotStart(t *testing.T) {
	s := patientStack(t).servers(object{"broken": object{"command": "false"}})
	wantText(t, s.muyu("run", "go").stderr, "the tools of broken are missing")
}
