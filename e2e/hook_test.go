package e2e

import (
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestHooksPassAskDenyAndFailClosed(t *testing.T) {
	s := newStack(t).configure(`
[[hooks]]
name = "guard"
tools = ["sh*"]
command = ["sh", "guard.sh"]

[[hooks]]
name = "slow"
tools = ["todo"]
command = ["sleep", "600"]
timeout_s = 1

[[hooks]]
name = "missing"
tools = ["skill"]
command = ["./no-such-hook"]
`)
	s.write("../home/guard.sh", `read -r call
case "$call" in
*forbidden*) echo "不行" >&2; exit 1 ;;
*doubtful*) echo "are you sure"; exit 3 ;;
esac`)
	s.up()
	first := runs("echo fine >> log # $(touch injected)", "echo forbidden >> log", "echo doubtful >> log")
	first.calls = append(first.calls, call{"todo", `{"items":[]}`}, call{"skill", `{"name":"x"}`})
	s.model.play(first)
	id := s.session(event.Full)
	s.say(id, "go")
	_, asked := await[event.ApprovalRequested](s, id, 0)
	wantEqual(t, "approval", asked.Reason+": "+asked.Body.Note, "hook: are you sure")
	wantEqual(t, "log", s.read("log"), "fine\n")
	do(s, api.AnswerApproval, api.AnswerRequest{Session: id, Call: asked.Call, Allow: true})
	awaitTurns(s, id, 1)
	wantEqual(t, "log", s.read("log"), "fine\ndoubtful\n")
	wantEqual(t, "outcomes", outcomes(s), "ok denied ok denied denied")
	wantText(t, strings.Join(s.model.lastRequest().texts("tool"), "\n"), "hook guard refused this call, and nothing ran: 不行", "no answer within 1s", "did not start")
}
