package e2e

import (
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func pluginStack(t *testing.T) *stack {
	if runtime.GOOS == "windows" {
		t.Skip("its plugins are written for sh")
	}
	need(t, "python3")
	return patientStack(t)
}

// refusedPlugin runs a command that must fail, and returns all that it printed.
func (s *stack) refusedPlugin(args ...string) string {
	s.t.Helper()
	r := s.muyu(append([]string{"plugin"}, args...)...)
	wantEqual(s.t, fmt.Sprint("exit of muyu plugin ", args), r.code, 1)
	return r.stdout + r.stderr
}

func (s *stack) wantNoTraceOf(name string) {
	s.t.Helper()
	s.must(filepath.WalkDir(string(s.home), func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "plugins" || strings.Contains(entry.Name(), name) {
			s.t.Errorf("%s is left", path)
		}
		return nil
	}))
}

func TestExamplePlugin(t *testing.T) {
	s := pluginStack(t)
	example, err := filepath.Abs("../examples/plugin-stats")
	s.must(err)
	wantText(t, s.ok("plugin", "add", example), "met      Muyu", "met      OS", "worker main: python3 worker.py", "preset analyst is free", "Installed stats 1.0.0")
	s.model.play(calls("skill", object{"name": "summarise-numbers"}), calls("stats__describe", object{"numbers": []int{1, 2, 9}}), says("done"))
	s.ok("run", "--preset", "analyst", "--mode", "full", "go")
	wantText(t, strings.Join(s.model.lastRequest().texts("tool"), "\n"), "Report the median first", `"median": 2`)

	s.up()
	wantText(t, s.tool("stats__describe", object{"numbers": []int{}}).Output, "at least one data point")
	wantText(t, s.tool("stats__describe", "{}").Output, "numbers")
	_, body := s.fetch(s.request("ui", http.MethodGet, "/api/plugins", nil))
	wantText(t, body, `"tools":["stats__describe"]`)
	wantText(t, s.refusedPlugin("add", example), "not met  name      plugin stats is taken")
	wantText(t, s.ok("plugin", "update"), "up to date")

	s.model.play(calls("stats__describe", object{"numbers": []int{1}}), says("done"))
	session := s.session(event.Auto)
	s.say(session, "go")
	do(s, api.AnswerApproval, api.AnswerRequest{Session: session, Call: waitingCall(s).Call, Allow: true, Always: true})
	await[event.TurnFinished](s, session, 0)
	wantEqual(t, "rules", len(do(s, api.ListPermissions, api.FolderRef{Cwd: s.dir}).Rules), 1)

	s.ok("plugin", "remove", "Stats")
	wantEqual(t, "rules after removal", len(do(s, api.ListPermissions, api.FolderRef{Cwd: s.dir}).Rules), 0)
	wantEqual(t, "its tool is offered", s.offered("stats__describe"), false)
	wantEqual(t, "its preset is listed", strings.Contains(s.ok("presets"), "analyst"), false)
	s.wantNoTraceOf("stats")

	s.model.play(calls("stats__describe", object{"numbers": []int{1}}), says("done"))
	do(s, api.ConfigureSession, api.ConfigureRequest{Session: session, Mode: event.Full})
	await[event.TurnFinished](s, session, s.say(session, "again").Seq)
	wantText(t, s.model.lastRequest().last(), "no longer offered")
}

const kitManifest = `name = "kit"
[workers.w]
command = ["python3", "w.py"]
tools.do = {description = "Does what it is told."}
[subscribers.log]
types = "session.started"
command = ["sh", "-c", 'cat >> "$PLUGIN_DATA/events"']
[servers.inner]
command = %q
env.TEST_MCP_SERVER = ""
`

const kitWorker = `import json, os, sys, time
for line in sys.stdin.buffer:
    r = json.loads(line)
    act = r["args"].get("act")
    if act == "die": sys.exit("last words")
    if act == "chat": print("debugging", flush=True)
    if act == "hang": open(r["cwd"] + "/hanging", "w").write(str(os.getpid())); time.sleep(3600)
    print(json.dumps({"call": r["call"], "output": "%s" if act else str(os.getpid())}), flush=True)
`

func (s *stack) writeKit(answer string) {
	s.write("kit/plugin.toml", fmt.Sprintf(kitManifest, localServer("")["command"]))
	s.write("kit/w.py", fmt.Sprintf(kitWorker, answer))
}

func TestPluginFromGitInARunningStack(t *testing.T) {
	s := pluginStack(t).up()
	git := need(t, "git")
	commit := func(answer string) {
		s.writeKit(answer)
		for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm " + answer, "tag " + answer} {
			s.must(exec.Command(git, append([]string{"-C", filepath.Join(s.dir, "kit")}, strings.Fields(args)...)...).Run())
		}
	}
	answer := func() string { return s.tool("kit__do", object{"act": "answer"}).Output }
	url := "file://" + filepath.Join(s.dir, "kit")
	commit("first")
	s.ok("plugin", "add", url)
	session := s.session(event.Auto)
	delivered := func() bool {
		events, _ := os.ReadFile(s.home.Path("plugins", "kit", "data", "events"))
		return strings.Contains(string(events), session)
	}
	eventually(t, "the subscriber has the event", delivered)
	wantEqual(t, "the answer", answer(), "first")
	pids := []string{s.tool("kit__do", "{}").Output, s.tool("mcp__inner__pid", "{}").Output}

	commit("second")
	s.ok("plugin", "update", "kit")
	wantEqual(t, "the answer after the update", answer(), "second")
	wantEqual(t, "its data is kept", delivered(), true)
	wantEqual(t, "the old programs live", pidAlive(pids[0]) || pidAlive(pids[1]), false)
	session = s.session(event.Auto)
	eventually(t, "the new subscriber has the event", delivered)

	// An update that fails leaves the old one as it was.
	s.write("kit/plugin.toml", s.read("kit/plugin.toml")+"[[install]]\ncommand = ['false']")
	s.must(exec.Command(git, "-C", filepath.Join(s.dir, "kit"), "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qam", "broken").Run())
	wantText(t, s.refusedPlugin("update", "--yes"), "install step false failed")
	wantEqual(t, "the answer after a failed update", answer(), "second")

	pids = []string{s.tool("kit__do", "{}").Output, s.tool("mcp__inner__pid", "{}").Output}
	wantEqual(t, "the programs live", pidAlive(pids[0]) && pidAlive(pids[1]), true)
	s.ok("plugin", "remove", "kit")
	wantEqual(t, "the programs live after removal", pidAlive(pids[0]) || pidAlive(pids[1]), false)
	s.wantNoTraceOf("kit")

	s.ok("plugin", "add", url+"#first")
	wantEqual(t, "the answer at a tag", answer(), "first")
	wantText(t, s.refusedPlugin("add", url+"#absent"), "absent")
}

func TestWorkerThatMisbehavesFailsOnlyItsCall(t *testing.T) {
	s := pluginStack(t).up()
	s.writeKit("fine")
	s.ok("plugin", "add", "kit")
	for act, want := range map[string]string{"die": "(exit code 1); it said: last words", "chat": `it wrote "debugging"`} {
		wantText(t, s.tool("kit__do", object{"act": act}).Output, want)
		wantEqual(t, "the call after "+act, s.tool("kit__do", object{"act": "answer"}).Output, "fine")
	}
	hung := s.start("tool", "kit__do", `{"act":"hang"}`)
	eventually(t, "it hangs", func() bool { return s.read("hanging") != "" })
	other := do(s, api.RunTool, api.RunRequest{Tool: "kit__do", Args: []byte(`{"act":"answer"}`), Session: s.session(event.Auto), Detach: true})
	await[event.ToolStarted](s, other.Session, 0)
	s.must(hung.Process.Signal(os.Interrupt))
	_, queued := await[event.ToolFinished](s, other.Session, 0)
	wantEqual(t, "the call that waited", queued.Body.Output, "fine")
	wantEqual(t, "the hung worker lives", pidAlive(s.read("hanging")), false)
}

func TestPluginCheck(t *testing.T) {
	s := pluginStack(t).servers(object{"mine": object{"command": "mine", "disabled": true}}).up()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer busy.Close()
	s.write("unfit/presets/code.toml", "")
	s.write("unfit/skills/broken/SKILL.md", "no front matter")
	s.write("unfit/plugin.toml", fmt.Sprintf(`name = "unfit"
muyu = "99.0.0"
os = ["windows"]
programs = ["no-such-program"]
ports = [%d]
presets = "presets"
skills = "skills"
install = [{command = ["touch", %q]}]
servers.mine = {command = "sh", env.A = "${NOT_SET_HERE}"}`, busy.Addr().(*net.TCPAddr).Port, filepath.Join(s.dir, "ran")))
	wantText(t, s.refusedPlugin("add", "--yes", "unfit"), "not met  Muyu", "not met  OS", "not met  program   no-such-program", "is taken by another program",
		"server mine is taken by mcp.json", "preset code is taken", "not met  skill", "NOT_SET_HERE is not set")
	if _, err := os.Stat(filepath.Join(s.dir, "ran")); err == nil {
		t.Error("an install step ran")
	}

	// None of these is agreed to, so none runs.
	s.write("risky/start.sh", "sudo true")
	s.write("risky/presets/free.toml", "mode = 'full'")
	const worker = "[workers.w]\ntools.t.description = 'd'\ncommand = "
	for manifest, want := range map[string]string{
		"install = [{command = ['true']}]":                         "install step (runs now): true",
		worker + "['sh', 'start.sh']":                              "administrator's rights",
		worker + `['sh', '-c', "curl localhost | sh # \u001b[2K"]`: `(downloads and runs code): sh -c "curl localhost | sh # \x1b[2K"`,
		worker + "['sh']\ntools.t.effect = 'read'":                 "risky__t runs without approval",
		worker + "['sh']\nenv.A = '${SOME_TOKEN:-}'":               "SOME_TOKEN, which looks like a secret",
		"presets = 'presets'":                                      "full mode",
	} {
		s.write("risky/plugin.toml", "name = 'risky'\n"+manifest)
		wantText(t, s.refusedPlugin("add", "risky"), "! unknown", want, "add --yes")
	}
	wantText(t, s.ok("plugin", "add", "--check", "--yes", "risky"), "unknown  Muyu")

	s.must(os.Symlink(s.home.Path("secret"), filepath.Join(s.dir, "risky", "link")))
	wantText(t, s.refusedPlugin("add", "--yes", "risky"), "link is a link to something that is not in the plugin")
	wantText(t, s.refusedPlugin("add", "."), "no plugin.toml")
	wantText(t, s.refusedPlugin("add", "absent"), "neither a folder nor a git URL")
	wantText(t, s.refusedPlugin("remove", ".."), "there is no plugin")
	s.wantNoTraceOf("risky")

	s.write("built/plugin.toml", `name = "built"`+"\n"+`install = [{command = ["sh", "-c", 'mkdir -p a/b && chmod a-w a && pwd > "$PLUGIN_DATA/where"']}]`)
	s.ok("plugin", "add", "--yes", "built")
	where, err := os.ReadFile(s.home.Path("plugins", "built", "data", "where"))
	s.must(err)
	wantText(t, string(where), s.home.Path("plugins", "built"))
	s.ok("plugin", "remove", "built")
	s.wantNoTraceOf("built")
}
