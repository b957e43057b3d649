//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// shellResult is a result of the shell or the job tool.
type shellResult struct {
	api.RunReply `json:"-"`
	Job          string `json:"session_id"`
	Running      bool
	Exit         *int
	Omitted      int64
}

func (r shellResult) exit() int {
	if r.Exit == nil {
		return -1
	}
	return *r.Exit
}

func (s *stack) shellResult(reply api.RunReply) shellResult {
	r := shellResult{RunReply: reply}
	if len(reply.Data) > 0 {
		s.must(json.Unmarshal(reply.Data, &r))
	}
	return r
}

// shell and job call those tools as the user. The stack must be up.
func (s *stack) shell(args object) shellResult {
	s.t.Helper()
	return s.shellResult(do(s, api.RunTool, api.RunRequest{Tool: "shell", Args: event.JSON(args), Cwd: s.dir}))
}

func (s *stack) job(id, action string, args object) shellResult {
	s.t.Helper()
	given := object{"session_id": id, "action": action}
	for name, value := range args {
		given[name] = value
	}
	return s.shellResult(do(s, api.RunTool, api.RunRequest{Tool: "job", Args: event.JSON(given), Cwd: s.dir}))
}

func (s *stack) sh(command string) shellResult {
	s.t.Helper()
	return s.shell(object{"command": command})
}

func TestShellRunsScripts(t *testing.T) {
	s := newStack(t).up()
	for _, c := range []struct {
		command, output string
		exit            int
	}{
		{"echo out; echo err >&2; echo 中文", "out\nerr\n中文\n", 0},
		{"true", "[no output]", 0},
		{"printf partial; exit 3", "partial\n[exit 3]", 3},
		{"kill -9 $$", "[exit 137]", 137},
		{"cd /; export LEFT=over; pwd", "/\n", 0},
		{`pwd; echo "[$LEFT] $0 $#"`, s.dir + "\n[] bash 0\n", 0},
		{"cat; cat <<'E'\n  $a \\n 'b'\nE", "  $a \\n 'b'\n", 0},
		{"wc -c <<E | tr -d ' '\n" + strings.Repeat("x", 200_000) + "\nE", "200001\n", 0},
		{`printf '\033[31mred\033[0m\r\n10%%\r100%%\n'`, "red\n100%\n", 0},
		{`printf '\xe4\xb8'; sleep 0.1; printf '\xad'`, "中", 0}, // S3
		{"echo late > >(cat); wait $! 2>/dev/null; true", "late\n", 0},
	} {
		r := s.sh(c.command)
		wantEqual(t, fmt.Sprintf("output of %.40q", c.command), r.Output, c.output)
		wantEqual(t, "exit", r.exit(), c.exit)
		wantEqual(t, "ok", r.Outcome == event.OK, c.exit == 0)
	}
	wantText(t, s.sh("true\nno-such-program").Output, "line 2: no-such-program: command not found", "[exit 127]")

	// The shell that was started ahead of time is in the old folder.
	s.must(os.Remove(s.dir))
	s.write("new", "")
	wantEqual(t, "listing", s.sh("ls").Output, "new\n")
}

func TestShellRefusesBadCalls(t *testing.T) {
	s := newStack(t).up()
	for want, args := range map[string]object{
		`"command" is empty`: {"command": " \n"},
		"zero byte":          {"command": "touch ran\x00"},
		"over 1 MiB":         {"command": "touch ran #" + strings.Repeat("x", 1<<20)},
		"is in seconds":      {"command": "touch ran", "timeout_s": -1},
		"background: true":   {"command": "touch ran; echo x | at now"},
	} {
		r := s.shell(args)
		wantEqual(t, want, r.Outcome, event.Failed)
		wantText(t, r.Output, want)
	}
	wantEqual(t, "files", s.sh("ls").Output, "[no output]")
}

func TestShellSettingsAreChecked(t *testing.T) {
	s := newStack(t)
	for setting, want := range map[string]string{
		`program = "fish"`:     "must be bash, pwsh or powershell",
		`program = "bin/bash"`: "must be absolute",
		`encoding = "klingon"`: `shell.encoding "klingon" is unknown`,
		`job_after_s = 0`:      "shell.job_after_s is 0",
	} {
		wantText(t, s.configure("[shell]\n"+setting).muyu("jobs").stderr, want)
	}
	s.configure("[shell]\nprogram = '/no/such/bash'")
	wantText(t, s.tool("shell", object{"command": "true"}).Output, "/no/such/bash was not found", "config.toml")
}

// S1
func TestWhatACommandLeavesBecomesAJob(t *testing.T) {
	s := newStack(t).up()
	commands := []string{"sleep 600 & echo done", "nohup sleep 600 >/dev/null 2>&1 & echo done", "while :; do echo more; sleep 0.05; done & echo done"}
	if _, err := exec.LookPath("setsid"); err == nil {
		commands = append(commands, "setsid sleep 600 & echo done")
	}
	for _, command := range commands {
		r := s.sh(command)
		wantEqual(t, "outcome", r.Outcome, event.OK)
		wantEqual(t, "exit", r.exit(), 0)
		wantText(t, r.Output, "done\n", "job "+r.Job)
		wantText(t, s.ok("jobs"), r.Job, "running", command)
		wantText(t, s.ok("jobs", "kill", r.Job), "was killed")
	}
	wantText(t, s.ok("jobs"), "No job is running")
}

// S2
func TestCommandsNeverWaitForAPerson(t *testing.T) {
	need(t, "git")
	s := newStack(t).up()
	s.sh(`git init -q && git config user.name t && git config user.email t@example.com && git commit -q --allow-empty -m first &&
		git config core.pager 'sleep 600 #' && git config core.editor 'sleep 600 #'`)
	for _, tty := range []bool{false, true} {
		wantText(t, s.shell(object{"command": "git log", "tty": tty, "timeout_s": 50}).Output, "first")
		wantText(t, s.shell(object{"command": "git commit --allow-empty", "tty": tty, "timeout_s": 50}).Output, "empty commit message", "[exit 1]")
	}
	wantText(t, s.sh("read x </dev/tty").Output, "/dev/tty", "[exit 1]")
}

// S3
func TestOutputIsAlwaysText(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("head -c 100000 /dev/urandom", "head -c 100000 /dev/zero"))
	s.ok("run", "--mode", "full", "go")
	wantEqual(t, "results in the next request", len(s.model.lastRequest().texts("tool")), 2)
	s.awaitGone()

	s.configure("[shell]\nencoding = 'GBK'").up()
	wantEqual(t, "output", s.sh(`printf '\xd6\xd0\xce'; sleep 0.1; printf '\xc4'`).Output, "中文")
	id := s.shell(object{"command": "od -An -tx1 | tr -d ' '", "background": true}).Job
	wantText(t, s.job(id, "write", object{"input": "中\x04", "timeout_s": 50}).Output, "d6d0")
}

// S4
func TestAFloodIsCutAndCanBeReadOn(t *testing.T) {
	s := newStack(t).up()
	r := s.sh("echo HEAD; head -c 1000000000 /dev/zero; echo TAIL; exit 3")
	wantText(t, r.Output, "HEAD\n", "TAIL\n[exit 3]", fmt.Sprint(r.Omitted, " bytes omitted"))
	if len(r.Output) > 32<<10 || r.Omitted < 1e9-32<<10 {
		t.Errorf("%d bytes shown and %d omitted", len(r.Output), r.Omitted)
	}
	wantText(t, s.job(r.Job, "read", object{"offset": 500_000_000}).Output, "were not kept")

	r = s.sh("seq 100000")
	wantText(t, r.Output, "\n100000\n", "read job "+r.Job+" with offset 8192")
	wantText(t, s.job(r.Job, "read", object{"offset": 8192}).Output, "\n2000\n", "go on with offset 28672")
	wantText(t, s.ok("jobs", "--all"), "No job is running")
}

// stubborn starts a child that ignores SIGTERM, and one that forks twice and
// leaves its process group. The file pids gets theirs, and keeper the keeper's.
const stubborn = `echo $PPID >keeper; child='trap "" TERM HUP; echo $$ >>pids; exec sleep 600'
bash -c "$child" & (set -m; bash -c "$child" &); wait`

func (s *stack) stubbornPIDs() []string {
	s.t.Helper()
	eventually(s.t, "both children run", func() bool { return strings.Count(s.read("pids"), "\n") == 2 })
	return strings.Fields(s.read("pids"))
}

func (s *stack) signalKeeper(signal string) {
	s.must(exec.Command("bash", "-c", "kill -"+signal+" "+s.read("keeper")).Run())
}

// S5
func TestNothingOutlivesItsCommand(t *testing.T) {
	need(t, "ps")
	t.Parallel()
	for name, c := range map[string]struct {
		args object
		end  func(s *stack, session string)
		want event.JobOutcome
	}{
		"stop":              {end: func(s *stack, session string) { do(s, api.StopSession, api.StopRequest{Session: session}) }},
		"timeout":           {args: object{"timeout_s": 3}, end: func(*stack, string) {}},
		"runner killed":     {end: func(s *stack, _ string) { s.kill("runner") }},
		"supervisor killed": {end: func(s *stack, _ string) { s.must(s.supervisor.Process.Kill()) }},
		"exit, with a job":  {args: object{"background": true}, want: event.JobStopped, end: func(s *stack, _ string) { s.down(); s.up() }},
		"keeper killed":     {args: object{"background": true}, want: event.JobLost, end: func(s *stack, _ string) { s.signalKeeper("KILL") }},
		"runner and keeper killed": {args: object{"background": true}, want: event.JobLost, end: func(s *stack, _ string) {
			s.signalKeeper("STOP") // so that it cannot clean up first
			runner := s.service("runner").PID
			s.must(exec.Command("bash", "-c", fmt.Sprintf("kill -STOP %d; kill -KILL %s %d", runner, strings.TrimSpace(s.read("keeper")), runner)).Run())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t).up()
			bystander := s.launch(exec.Command("sleep", "600"))
			args := object{"command": stubborn}
			for name, value := range c.args {
				args[name] = value
			}
			s.model.play(calls("shell", args))
			session := s.session(event.Full)
			s.say(session, "go")
			pids := s.stubbornPIDs()
			if c.want != "" {
				await[event.TurnFinished](s, session, 0)
			}
			c.end(s, session)
			eventually(t, "both children are dead", func() bool { return !pidAlive(pids[0]) && !pidAlive(pids[1]) })
			wantEqual(t, "the bystander lives", pidAlive(strconv.Itoa(bystander.Process.Pid)), true)
			if name == "timeout" {
				_, result := await[event.ToolFinished](s, session, 0)
				wantEqual(t, "code", result.Code, "timeout")
			}
			if c.want != "" {
				_, finished := await[event.JobFinished](s, session, 0)
				wantEqual(t, "outcome", finished.Outcome, c.want)
				_, notice := await[event.NoticePosted](s, session, 0)
				wantText(t, notice.Body.Text, finished.Job)
				wantText(t, s.ok("jobs"), "No job is running")
			}
		})
	}
}

// S6
func TestCommandsGetNoSecrets(t *testing.T) {
	s := newStack(t).configure("[shell]\npass_env = ['npm_token', 'MUYU_API_KEY']")
	s.env = append(s.env, "GITHUB_TOKEN=hush-1", "DB_URL=postgres://u:hush-2@h/db", "NPM_TOKEN=passed", "WHOSE=stack")
	s.up()
	s.env = append(s.env, "WHOSE=client")
	command := object{"command": "env; cat /proc/$PPID/environ"}
	for whose, output := range map[string]string{"stack": s.shell(command).Output, "client": s.tool("shell", command).Output} {
		wantText(t, output, "NPM_TOKEN=passed", "WHOSE="+whose)
		if strings.Contains(output, "hush") || strings.Contains(output, modelKey) {
			t.Errorf("a secret is in the environment of the %s", whose)
		}
	}
}

func TestPowerShell(t *testing.T) {
	need(t, "pwsh")
	s := newStack(t).configure("[shell]\nprogram = 'pwsh'").up()
	for _, c := range []struct {
		command, output string
		exit            int
	}{
		{"$a = @'\n\"中文\" 'x' $y\n'@\nforeach ($i in 1..2) {\n  \"$i $a\"\n} # end", "1 \"中文\" 'x' $y\n2 \"中文\" 'x' $y\n", 0},
		{"& sh -c 'echo 木鱼; exit 7'", "木鱼\n", 7},
		{"sh -c 'exit 7'; 'Start-Process &'", "Start-Process &\n", 0},
		{"[pscustomobject]@{ Name = 'row' }; exit 4", "row\n\n[exit 4]", 4},
		{"foreach ($i in 1..3) { $i; if ($i -eq 2) { EXIT($i) } }; exit", "1\n2\n[exit 2]", 2},
		{"function f { exit 6 }; [pscustomobject]@{ Name = 'row' }; f; 'never'", "row\n\n[exit 6]", 6},
		{"Get-Item no-such-file; no-such-command; 1/0; 'goes on'", "goes on", 0},
		{"Get-Item no-such-file", "Cannot find path", 1},
		{"'before'; throw 'broken'; 'after'", "broken", 1},
		{"[pscustomobject]@{ Name = 'tab' + 'le' }; throw 'broken'", "table\n", 1},
		{"New-Item ran; if (", "Missing", 1},
		{"Read-Host", "NonInteractive", 1},
		{"Start-Process touch ran", "background: true", -1},
	} {
		r := s.sh(c.command)
		wantText(t, r.Output, c.output)
		wantEqual(t, "exit of "+c.command, r.exit(), c.exit)
	}
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err == nil {
		t.Error("a refused script ran")
	}
	id := s.shell(object{"command": `"got $([Console]::In.ReadLine())"`, "background": true}).Job
	wantText(t, s.job(id, "write", object{"input": "鱼\n", "timeout_s": 50}).Output, "got 鱼", "exited with code 0")

	id = s.shell(object{"command": `"hi $(Read-Host name)"`, "background": true, "tty": true}).Job
	s.job(id, "read", object{"until": "name: "})
	wantText(t, s.job(id, "write", object{"input": "鱼\n", "timeout_s": 50}).Output, "hi 鱼", "exited with code 0")

	s.model.play(runs("'asked'"))
	s.ok("run", "--mode", "full", "go")
	wantText(t, string(s.model.lastRequest().raw), "Run a PowerShell 7 command", `"asked\n"`)
}
