package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/cmd/muyu/doctor"
)

// lister is a provider that lists its models to the holder of modelKey.
func (s *stack) lister() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+modelKey {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, `{"data":[{"id":"stand-in"}]}`)
	}))
	s.t.Cleanup(server.Close)
	s.env = append(s.env, "MUYU_BASE_URL="+server.URL)
}

// faults gives the doctor's faults by check, each with its remedy.
func (s *stack) faults() map[string]string {
	var report struct{ Checks []doctor.Finding }
	r, faults := s.muyu("doctor", "--json"), map[string]string{}
	s.must(json.Unmarshal([]byte(r.stdout), &report))
	for _, f := range report.Checks {
		wantEqual(s.t, f.Check+" has a remedy", f.Remedy != "", f.State != doctor.OK)
		if f.State == doctor.Fault {
			faults[f.Check] = f.Detail + " => " + f.Remedy
		}
	}
	wantEqual(s.t, "exit of muyu doctor", r.code, min(len(faults), 1))
	return faults
}

func TestTheDoctorFindsNothingWrongAndStartsNothing(t *testing.T) {
	s := newStack(t)
	s.lister()
	wantText(t, s.ok("doctor"), "shell", "sandbox", "ports", "provider", "database", "disk")
	wantText(t, s.ok("version")+s.ok("--version"), "muyu 0.")
	_, err := os.Stat(s.home.Path("log.db"))
	wantEqual(t, "no stack has run", os.IsNotExist(err), true)

	s.up()
	s.env = append(s.env, "MUYU_API_KEY=not-the-running-stack's")
	wantText(t, s.ok("doctor"), "Muyu is running", "answers")
	s.down()
}

func TestTheDoctorGivesEachFaultItsRemedy(t *testing.T) {
	s := newStack(t)
	s.lister()
	s.tool("write", object{"path": "a.txt", "content": "a"})
	wantEqual(t, "faults in a sound home", len(s.faults()), 0)
	s.writeHome("checkpoints/runner/store.db", strings.Repeat("damaged ", 100), 0o600)
	wantText(t, s.faults()["database"], "store.db", "delete its folder")
	log := []byte(s.readHome("log.db"))
	clear(log[len(log)-4096:])
	s.writeHome("log.db", string(log), 0o600)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer taken.Close()
	s.env = append(s.env, "MUYU_API_KEY=wrong", fmt.Sprint("MUYU_PORT_UI=", taken.Addr().(*net.TCPAddr).Port))
	s.configure("[shell]\nprogram = '/nowhere/bash'")
	faults := s.faults()
	wantText(t, faults["shell"], "not found => install it")
	wantText(t, faults["ports"], "the ui cannot listen", "=> stop the program")
	wantText(t, faults["provider"], "refused the key", "=> correct MUYU_API_KEY")
	wantText(t, faults["database"], "log.db", "muyu restore")

	s.configure("colour = 1")
	wantText(t, s.faults()["settings"], "colour")
}

func TestTheAppIsABrowserInAppModeWithNoKey(t *testing.T) {
	s := newStack(t)
	s.configure(`login.browser = ['sh', '-c', 'echo "key=$MUYU_API_KEY." "$@" > args.new; mv args.new args', 'browser']`)
	s.supervisor = s.start("app")
	eventually(t, "the browser starts", func() bool { return s.read("args") != "" })
	wantText(t, s.read("args"), "key=.", "--app=http://"+s.service("ui").Addr+"/#code=")
	s.down()
}

func TestTheServiceTakesOverAndPrintsNoLink(t *testing.T) {
	s := newStack(t).up()
	cmd := s.command("service", "run", string(s.home))
	cmd.Env = append(cmd.Env[:len(cmd.Env):len(cmd.Env)], "MUYU_HOME="+t.TempDir())
	service, first := s.launch(cmd), s.service("ui").PID
	s.down()
	s.supervisor = service
	wantEqual(t, "it is a new stack", s.service("ui").PID != first, true)
	eventually(t, "it is ready", func() bool { return strings.Contains(service.stderr.String(), "stops Muyu") })
	s.down()
	wantEqual(t, "its output", service.stdout.String(), "")
}

func TestShellsCompleteCommands(t *testing.T) {
	for shell, script := range map[string]string{
		"bash": `eval "$(muyu completion bash)"; COMP_WORDS=(muyu service un); COMP_CWORD=2; _muyu; echo "${COMPREPLY[@]}"`,
		"pwsh": `muyu completion powershell | Out-String | Invoke-Expression; (TabExpansion2 'muyu service un' 15).CompletionMatches.CompletionText`,
	} {
		t.Run(shell, func(t *testing.T) {
			s := newStack(t)
			cmd := exec.Command(need(t, shell), "-c", script)
			cmd.Env = append(cmd.Env, append(s.env, "HOME="+filepath.Dir(s.dir))...)
			wantEqual(t, "the completion", strings.TrimSpace(s.launch(cmd).wait().stdout), "uninstall")
		})
	}
}
