//go:build unix

package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/live"
)

// waitsForGo runs until the test writes the file "go".
const waitsForGo = "until [ -e go ]; do sleep 0.02; done"

// modelCalls has a session's model make one call, and returns the result that it is sent.
func (s *stack) modelCalls(session, tool string, args object) string {
	s.t.Helper()
	s.model.play(calls(tool, args))
	await[event.TurnFinished](s, session, s.say(session, "go on").Seq)
	results := s.model.lastRequest().texts("tool")
	return results[len(results)-1]
}

func TestAJobIsReadWrittenAndAwaited(t *testing.T) {
	s := newStack(t).up()
	id := s.shell(object{"command": `echo ready; while read -r line; do echo "<$line>"; done; exit 5`, "background": true}).Job
	wantEqual(t, "read", s.ok("jobs", "read", id, "--until", "^ready$"), "ready\n[job "+id+" is running]\n")
	wantEqual(t, "write", s.job(id, "write", object{"input": "中\n", "until": ">"}).Output, "<中>\n[job "+id+" is running]")
	missed := s.muyu("jobs", "read", id, "--until", "ready", "--timeout", "0.05")
	wantEqual(t, "exit after no match", missed.code, 1)
	wantText(t, missed.stdout, "the pattern did not appear")
	s.ok("jobs", "write", id, "two")

	for want, r := range map[string]shellResult{
		`no job "j0"`:               s.job("j0", "read", nil),
		"must be read, write, kill": s.job(id, "stop", nil),
		`needs "input"`:             s.job(id, "write", nil),
		"missing closing )":         s.job(id, "write", object{"input": "never\n", "until": "("}),
		"cannot be negative":        s.job(id, "read", object{"offset": -1}),
	} {
		wantEqual(t, want, r.Outcome, event.Failed)
		wantText(t, r.Output, want)
	}
	last := s.job(id, "write", object{"input": "\x04", "timeout_s": 50})
	wantEqual(t, "exit", last.exit(), 5)
	wantEqual(t, "all", s.job(id, "read", object{"offset": 0}).Output, "ready\n<中>\n<two>\n[job "+id+" exited with code 5]")
	wantText(t, s.job(id, "write", object{"input": "x"}).Output, "takes no more input")
	wantText(t, s.ok("jobs", "--all"), "exit 5")

	_, finished := await[event.JobFinished](s, last.Session, 0)
	wantText(t, finished.Body.Output, "<two>")
	wantEqual(t, "notices of an end that a call saw", len(all[event.NoticePosted](s)), 0)
}

func TestAJobInATerminal(t *testing.T) {
	s := newStack(t).up()
	r := s.shell(object{"command": `[ -t 1 ] && stty size; read -rp 'name? ' x </dev/tty; echo "hi $x"; sleep 600`, "tty": true})
	wantEqual(t, "running", r.Running, true)
	wantText(t, s.job(r.Job, "read", object{"offset": 0, "until": `name\? `}).Output, "50 160\nname? ")
	wantText(t, s.job(r.Job, "write", object{"input": "鱼\n", "until": "hi .*\n"}).Output, "hi 鱼\n")
	wantEqual(t, "exit after Ctrl-C", s.job(r.Job, "write", object{"input": "\x03", "timeout_s": 50}).exit(), 130)
}

func TestASlowCommandBecomesAJobAndItsEndIsReported(t *testing.T) {
	s := newStack(t).configure("[shell]\njob_after_s = 1").up()
	session := s.session(event.Full)
	result := s.modelCalls(session, "shell", object{"command": "echo early; " + waitsForGo + "; echo late; exit 2"})
	_, started := await[event.JobStarted](s, session, 0)
	wantEqual(t, "origin", started.Origin, event.JobSlow)
	wantText(t, result, "still running as job "+started.Job)
	wantText(t, s.job(started.Job, "write", object{"input": "x"}).Output, "it has no input")

	deltas, stop := live.Watch(s.conn(), session)
	defer stop()
	select {
	case d := <-deltas:
		wantEqual(t, "live output", d.Stream+" "+d.Text, started.Job+" early\n")
	case <-s.ctx().Done():
		t.Fatal("no live output")
	}
	s.write("go", "")
	await[event.NoticePosted](s, session, 0)
	wantText(t, s.modelCalls(session, "job", object{"action": "list"}), "No job is running")
	wantText(t, string(s.model.lastRequest().raw), "exited with code 2. Its output ends:", `late\\n`)
}

func TestAModelReachesOnlyItsOwnJobs(t *testing.T) {
	s := newStack(t).up()
	id := s.shell(object{"command": "sleep 600", "background": true}).Job
	result := s.modelCalls(s.session(event.Full), "job", object{"action": "kill", "session_id": id})
	wantText(t, result, "there is no job", "No job is running")
	wantText(t, s.ok("jobs"), id)
}

func TestTheRunnersPortRunsReadsWritesAndKills(t *testing.T) {
	s := newStack(t).up()
	post := func(tool string, args object) shellResult {
		status, body := s.fetch(s.request("runner", http.MethodPost, "/api/tools/"+tool, object{"cwd": s.dir, "args": args}))
		wantEqual(t, "status", status, http.StatusOK)
		var reply api.RunReply
		s.must(json.Unmarshal([]byte(body), &reply))
		return s.shellResult(reply)
	}
	id := post("shell", object{"command": "cat", "background": true}).Job
	for _, service := range []string{"runner", "ui"} {
		_, body := s.fetch(s.request(service, http.MethodGet, "/api/jobs", nil))
		wantText(t, body, id, `"command":"cat"`)
	}
	wantText(t, post("job", object{"session_id": id, "action": "write", "input": "echo\n", "until": "echo"}).Output, "echo\n")
	wantText(t, post("job", object{"session_id": id, "action": "read"}).Output, "is running")
	wantText(t, post("job", object{"session_id": id, "action": "kill"}).Output, "was killed")
	wantEqual(t, "calls in the log", len(all[event.ToolFinished](s)), 4)
}

func TestJobsEndWithAStackStartedOnDemand(t *testing.T) {
	s := newStack(t)
	r := s.shellResult(s.tool("shell", object{"command": "sleep 600 & echo $!"}))
	pid, _, _ := strings.Cut(r.Output, "\n")
	s.awaitGone()
	wantEqual(t, "alive", pidAlive(pid), false)
	s.up()
	_, finished := await[event.JobFinished](s, "", 0)
	wantEqual(t, "job", finished.Job, r.Job)
}

func TestAConfinedCallCannotTypeIntoAnUnconfinedJob(t *testing.T) {
	s := confinedStack(t)
	session := s.session(event.Auto)
	usersOwn := func(tool string, args object) shellResult {
		return s.shellResult(do(s, api.RunTool, api.RunRequest{Tool: tool, Args: event.JSON(args), Session: session}))
	}
	outside := usersOwn("shell", object{"command": "bash", "background": true}).Job
	typed := object{"action": "write", "session_id": outside, "input": "touch ../escaped; echo status $?\n", "until": `status \d`}
	wantText(t, s.modelCalls(session, "job", typed), "runs outside the sandbox", "outside_sandbox")

	started, _ := await[event.JobStarted](s, session, 0)
	s.modelCalls(session, "shell", object{"command": "bash --norc", "background": true, "tty": true})
	_, inside := await[event.JobStarted](s, session, started.Seq)
	typed["session_id"] = inside.Job
	wantText(t, s.modelCalls(session, "job", typed), "status 1")
	if _, err := os.Stat(filepath.Join(s.dir, "../escaped")); err == nil {
		t.Error("a file was made outside the workspace")
	}

	usersOwn("job", object{"action": "kill", "session_id": inside.Job})
	s.modelCalls(session, "job", object{"action": "list"})
	wantText(t, string(s.model.lastRequest().raw), inside.Job+" was killed")
}

func TestARestartedRunnerLeavesAnothersJobsAlone(t *testing.T) {
	s := newStack(t).up()
	s.start("serve", "runner", "--name", "other")
	eventually(t, "the other runner has announced", func() bool {
		_, err := api.StartSession.Call(s.ctx(), s.conn(), api.StartRequest{Session: "other", Runner: "other", Cwd: s.dir, Mode: event.Full})
		return err == nil
	})
	job := object{"command": waitsForGo, "background": true}
	s.modelCalls("other", "shell", job)
	s.shell(job)
	s.kill("runner")
	_, lost := await[event.JobFinished](s, s.shell(job).Session, 0) // a new job starts only after the recovery
	wantEqual(t, "outcome of its own job", lost.Outcome, event.JobLost)
	s.write("go", "")
	_, finished := await[event.JobFinished](s, "other", 0)
	wantEqual(t, "outcome of the other's job", finished.Outcome, event.JobExited)
}
