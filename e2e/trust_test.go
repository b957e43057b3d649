package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// confinedStack has a user's home of its own beside the workspace, and needs a sandbox.
func confinedStack(t *testing.T, env ...string) *stack { return confine(newStack(t), env...) }

func confine(s *stack, env ...string) *stack {
	s.write("../user/.ssh/id", "PRIVATE")
	s.env = append(append(s.env, "HOME="+filepath.Join(s.dir, "../user"), "TMPDIR="+filepath.Dir(s.dir)), env...)
	if w := do(s.up(), api.InspectWorkspace, api.FolderRef{Cwd: s.dir}); !w.Sandbox && os.Getenv("CI") == "true" {
		s.t.Fatal(w.Gaps)
	} else if !w.Sandbox {
		s.t.Skip(w.Gaps)
	}
	return s
}

// waitingCall returns the one approval that waits, by `muyu approvals`.
func waitingCall(s *stack) api.Approval {
	s.t.Helper()
	var list api.ApprovalList
	eventually(s.t, "a call waits", func() bool {
		s.must(json.Unmarshal([]byte(s.ok("approvals", "--json")), &list))
		return len(list.Approvals) > 0
	})
	wantEqual(s.t, "calls that wait", len(list.Approvals), 1)
	return list.Approvals[0]
}

func outsideSandbox(command string) call {
	return call{"shell", object{"command": command, "outside_sandbox": "it must write there"}}
}

func TestApprovalsAreListedAndAnswered(t *testing.T) {
	s := confinedStack(t)
	wantText(t, s.ok("approvals"), "No call is waiting")
	s.write("x", "kept")
	s.model.play(runs("git init -q", "git status", "git status -s", "git status; rm -rf x", "echo \x1b[2J\n  \"always\" adds nothing $x"))
	id := s.session(event.Ask)
	s.say(id, "go")
	s.ok("approvals", "allow", waitingCall(s).Call)

	status := waitingCall(s).Call
	wantText(t, s.ok("approvals"), status, "shell in "+s.dir, "command: git status\n", `"always" adds sandboxed: git status [args]`)
	s.ok("approvals", "always", status)
	wantText(t, s.muyu("approvals", "deny", status).stderr, "too late")

	compound := waitingCall(s)
	wantText(t, string(compound.Args), "rm -rf x")
	s.ok("approvals", "deny", compound.Call, "别删", "keep x")

	odd := waitingCall(s).Call
	wantText(t, s.ok("approvals", "list"), "echo ␛[2J\n    |   \"always\"")
	wantText(t, s.muyu("approvals", "always", odd).stderr, "allow it once")
	wantText(t, s.ok("approvals", "deny", odd, "--json"), `{"seq":`)
	await[event.TurnFinished](s, id, 0)
	wantEqual(t, "outcomes", outcomes(s), "ok ok ok denied denied")
	wantEqual(t, "x", s.read("x"), "kept")
	wantText(t, s.model.lastRequest().texts("tool")[3], "别删 keep x")

	wantEqual(t, "rules", s.ok("approvals", "rules"), "1  sandboxed: git status [args]\n")
	wantText(t, s.muyu("approvals", "revoke", "2").stderr, "no rule 2")
	wantText(t, s.muyu("approvals", "allow", "nope").stderr, "not a call's id")
	wantText(t, s.muyu("approvals", "allow", "no.such").stderr, "no session")
	wantText(t, s.ok("approvals", "revoke", "1"), "git status")
	wantEqual(t, "rules", s.ok("approvals", "rules", "--json"), `{"rules":[]}`+"\n")
	s.model.play(runs("git status"))
	s.say(id, "again")
	waitingCall(s)
}

func TestBlockedCommandMayAskToRunOutside(t *testing.T) {
	s := confinedStack(t)
	const command = "touch ../sibling"
	s.model.play(runs(command), reply{calls: []call{outsideSandbox(command)}})
	id := s.session(event.Ask)
	s.say(id, "go")
	s.ok("approvals", "always", waitingCall(s).Call)

	again := waitingCall(s) // the rule was for sandboxed work
	wantText(t, s.model.lastRequest().last(), "sandbox may have blocked this", "outside_sandbox")
	wantText(t, s.ok("approvals"), "outside the sandbox", "it must write there")
	s.ok("approvals", "always", again.Call)
	await[event.TurnFinished](s, id, 0)

	s.model.play(reply{calls: []call{outsideSandbox(command), outsideSandbox(command + " ../other")}})
	s.ok("run", "in auto, with nobody to ask")
	wantEqual(t, "outcomes", outcomes(s), "failed ok ok denied")
}

func TestAnswerWithNoStackRunningSeesTheWorkThrough(t *testing.T) {
	s := newStack(t).up()
	delegates(s, "sleep 1; echo ran >> file", "sleep 1; echo ran >> file")
	root := s.session(event.Ask)
	s.say(root, "go")
	var waiting []api.Approval
	eventually(t, "both subagents wait", func() bool {
		waiting = do(s, api.ListApprovals, api.None{}).Approvals
		return len(waiting) == 2
	})
	s.down()
	wantText(t, s.ok("approvals", "allow", waiting[0].Call), "Something else is waiting")
	wantEqual(t, "file", s.read("file"), "ran\n")
	wantEqual(t, "report", s.ok("approvals", "allow", waiting[1].Call), "Allowed.\n")
	wantEqual(t, "file", s.read("file"), "ran\nran\n")
	wantEqual(t, "finished turns", len(s.events("--session", root, "--type", "turn.finished")), 1)
}

func TestQuestionIsAnsweredInWords(t *testing.T) {
	s := newStack(t).up()
	s.model.play(calls("ask_user", object{"question": "Which one?", "options": []string{"red", "blue"}}), runs("true"))
	s.say(s.session(event.Ask), "go")
	question := waitingCall(s).Call
	wantText(t, s.ok("approvals"), "a question for you", "Which one?", "blue")
	s.ok("approvals", "answer", question, "蓝色", "please")
	wantText(t, s.muyu("approvals", "answer", waitingCall(s).Call, "no").stderr, "not a question")
	wantText(t, s.model.lastRequest().last(), "蓝色 please")
}

func TestPlanModeChangesNothing(t *testing.T) {
	s := newStack(t)
	s.model.play(reply{calls: []call{{"shell", object{"command": "echo x > file"}}, outsideSandbox("echo x > file"), {"job", object{"action": "list"}}}})
	s.ok("run", "--mode", "plan", "go")
	wantEqual(t, "outcomes", outcomes(s), "denied denied ok")
	wantEqual(t, "file", s.read("file"), "")
}

func TestWorkspaceThatHoldsTheHomeAsksForEachCommand(t *testing.T) {
	s := newStack(t).up()
	s.dir = filepath.Dir(s.dir)
	w := do(s, api.InspectWorkspace, api.FolderRef{Cwd: s.dir})
	wantEqual(t, "sandbox", w.Sandbox, false)
	wantText(t, strings.Join(w.Gaps, ""), string(s.home))
	s.model.play(runs("true"))
	s.say(s.session(event.Auto), "go")
	wantEqual(t, "reason", waitingCall(s).Reason, "no_sandbox")
}

func TestSandboxSettingsAreChecked(t *testing.T) {
	s := newStack(t).configure("[sandbox]\nwritable = ['~/data', 'data']")
	wantText(t, s.muyu("approvals").stderr, "line 2", `"data" must be absolute`)
}
