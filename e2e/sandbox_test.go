package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// inAuto has the model make calls in the default mode, with nobody to approve, and returns what it then reads.
func inAuto(s *stack, r reply) []string {
	s.t.Helper()
	s.model.play(r)
	s.ok("run", "go")
	wantEqual(s.t, "approvals", len(all[event.ApprovalRequested](s)), 0)
	return s.model.lastRequest().texts("tool")
}

func TestSandboxStopsCommands(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it looks at processes through /proc")
	}
	s := confinedStack(t)
	s.write("../sibling/file", "kept")
	other := exec.Command("sleep", "600")
	other.Env = []string{"API_KEY=PRIVATE"}
	s.launch(other)
	blocked := runs(
		"echo x > ../sibling/file", "ln -s ../sibling link && echo x > link/file", "rm -r ../sibling", "touch ~/new",
		"cat "+s.home.Path("secret"), "cat ~/.ssh/id",
		fmt.Sprintf("cat /proc/%d/environ", other.Process.Pid), fmt.Sprintf("cat /proc/%d/environ", s.service("adapter").PID),
		"MUYU_HOME="+string(s.home)+" muyu token",
	)
	blocked.calls = append(blocked.calls, call{"shell", object{"command": "echo x > ../sibling/file", "tty": true, "timeout_s": 60}})
	results := inAuto(s, blocked)
	for _, result := range results {
		wantText(t, result, "sandbox may have blocked this")
		for _, secret := range []string{"PRIVATE", modelKey, s.read("../home/secret"), s.token(api.Owner)} {
			wantEqual(t, "a leak in "+result, strings.Contains(result, secret), false)
		}
	}
	wantEqual(t, "outcomes", outcomes(s), strings.TrimSpace(strings.Repeat("failed ", len(blocked.calls))))
	wantEqual(t, "the sibling", s.read("../sibling/file"), "kept")
}

func TestSandboxLetsGoAndGitWork(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output() // an empty one would compile the standard library
	if err != nil {
		t.Fatal(err)
	}
	s := confinedStack(t, "GOCACHE="+strings.TrimSpace(string(cache)), "GOWORK=off")
	s.write("../user/.gitconfig", "[user]\nname = t\nemail = t@example.com\n")
	s.write("go.mod", "module m\n")
	s.write("m_test.go", `package m; import ("net/http/httptest"; "testing"); func TestM(t *testing.T) { t.TempDir(); httptest.NewServer(nil).Close() }`)
	results := inAuto(s, runs("git init -b trunk", "go test -count=1 ./...", "git add . && git commit -m first"))
	wantEqual(t, strings.Join(results, "\n"), outcomes(s), "ok ok ok")
	wantText(t, results[1], "ok  \tm")
	wantText(t, results[2], "2 files changed")
	wantEqual(t, "branch", do(s, api.InspectWorkspace, api.FolderRef{Cwd: s.dir}).Branch, "trunk")
}

func TestSandboxLetsNpmInstall(t *testing.T) {
	need(t, "npm")
	s := confinedStack(t, "npm_config_offline=true", "npm_config_update_notifier=false", "npm_config_audit=false", "npm_config_cache=")
	s.write("../dep/package.json", `{"name":"dep","version":"1.0.0","scripts":{"postinstall":"echo built > built"}}`)
	s.write("package.json", `{"name":"app"}`)
	s.write("../user/.npmrc", "init-license=Kept\n//127.0.0.1/:_authToken=PRIVATE\n")
	results := inAuto(s, runs(`npm pack ../dep --pack-destination "$TMPDIR" && npm install "$TMPDIR/dep-1.0.0.tgz" && ls ~/.npm; npm config get init-license; cat ~/.npmrc`))
	wantText(t, results[0], "added 1 package", "_cacache", "\nKept\n")
	wantEqual(t, "the token is shown", strings.Contains(results[0], "PRIVATE"), false)
	wantEqual(t, "its script's work", s.read("node_modules/dep/built"), "built\n")
}

func TestSandboxHoldsPowerShell(t *testing.T) {
	need(t, "pwsh")
	s := confine(newStack(t).configure("[shell]\nprogram = 'pwsh'"))
	results := inAuto(s, runs("Set-Content inside 木鱼; New-TemporaryFile", "Set-Content ../outside x -ErrorAction Stop"))
	wantEqual(t, strings.Join(results, "\n"), outcomes(s), "ok failed")
	wantText(t, results[1], "sandbox may have blocked this")
	wantEqual(t, "files", s.read("inside")+s.read("../outside"), "木鱼\n")
}

func TestSandboxStopsFileTools(t *testing.T) {
	s := confinedStack(t)
	s.write("../sibling/file", "kept")
	s.write(".git/config", "kept")
	for link, target := range map[string]string{"out": "../sibling", "muyu": "../home", "dangling": "../sibling/new"} {
		s.must(os.Symlink(target, filepath.Join(s.dir, link)))
	}
	var blocked reply
	for _, path := range []string{"../sibling/new", "out/new", "dangling", ".git/hooks/pre-commit"} {
		blocked.calls = append(blocked.calls, call{"write", object{"path": path, "content": "x"}})
	}
	for _, path := range []string{"out/file", ".git/config"} {
		blocked.calls = append(blocked.calls, call{"edit", object{"path": path, "old": "kept", "new": "x"}})
	}
	for _, path := range []string{"../home/secret", "muyu/secret", "../user/.ssh/id", fmt.Sprintf("/proc/%d/environ", s.service("adapter").PID)} {
		blocked.calls = append(blocked.calls, call{"read", object{"path": path}}, call{"grep", object{"pattern": ".", "path": path}})
	}
	secret := s.read("../home/secret")
	search := call{"grep", object{"pattern": "PRIVAT[E]|kep[t]|" + secret[:20], "path": ".."}}
	results := inAuto(s, reply{calls: append(blocked.calls, search)})
	wantEqual(t, strings.Join(results, "\n"), strings.Count(outcomes(s), "failed"), len(blocked.calls))
	wantText(t, results[len(results)-1], "kept")
	for _, secret := range []string{"PRIVATE", modelKey, secret} {
		wantEqual(t, "a leak of "+secret, strings.Contains(strings.Join(results, ""), secret), false)
	}
	wantEqual(t, "files", s.read("../sibling/file")+s.read("../sibling/new")+s.read(".git/config"), "keptkept")
}

func TestSandboxTakesBackWhatGitWouldObey(t *testing.T) {
	s := confinedStack(t)
	results := inAuto(s, runs("git init -q", "echo ../other > .git/commondir", "git init -q inner && git -C inner config alias.planted '!true'", "true"))
	wantText(t, results[1], ".git/commondir", "outside_sandbox")
	wantEqual(t, "commondir", s.read(".git/commondir")+"|"+s.read(".git/commondir.refused"), "|../other\n")
	wantText(t, s.read("inner/.git/config"), "# refused by Muyu: \tplanted")
	wantText(t, string(s.model.lastRequest().raw), "inner/.git/config")
}
