package e2e

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/muyu-harness/muyu/shared/event"
)

// login is `muyu login` with a secret on standard input.
func (s *stack) login(secret string, args ...string) result {
	s.t.Helper()
	cmd := s.command(append([]string{"login"}, args...)...)
	cmd.Stdin = strings.NewReader(secret)
	return s.launch(cmd).wait()
}

// wantNoTrace looks for a secret everywhere but in the file that is meant to hold it.
func (s *stack) wantNoTrace(secret string) {
	s.t.Helper()
	places := map[string]string{"the events": s.ok("events"), "the list": s.ok("login", "--list", "--json"), "the ledger": s.ok("ledger", "--json")}
	for _, e := range s.events("--type", event.TypeTurnFinished) {
		places["an export"] += s.ok("sessions", "export", e.Session) + s.ok("sessions", "export", "--format", "jsonl", e.Session)
	}
	wantEqual(s.t, "a session was exported", places["an export"] != "", true)
	if s.supervisor != nil {
		places["the supervisor's output"] = s.supervisor.stdout.String() + s.supervisor.stderr.String()
	}
	paths, _ := filepath.Glob("/proc/*/cmdline")
	_ = filepath.WalkDir(string(s.home), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() && d.Name() != "logins.json" {
			paths = append(paths, path)
		}
		return nil // a file may go away meanwhile
	})
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		places[path] = string(content)
	}
	for place, content := range places {
		if strings.Contains(content, secret) {
			s.t.Errorf("the secret is in %s", place)
		}
	}
}

func TestLoginWithAKey(t *testing.T) {
	s := newStack(t)
	newWebChat(s, "")
	wantText(t, s.up().muyu("run", "hi").stderr, "muyu login")

	wrong := s.login("sk-wrong-key")
	wantText(t, wrong.stderr, "refused the key")
	wantEqual(t, "the wrong key is shown", strings.Contains(wrong.stderr, "sk-wrong-key"), false)
	wantText(t, s.ok("login", "--list"), "not signed in")

	s.model.play(reply{raw: refuse(http.StatusPaymentRequired, "Insufficient Balance")})
	wantText(t, s.login(modelKey).stderr, "has no balance")
	wantText(t, s.login("\ufeff"+modelKey+"\r\n").stdout, "Signed in to deepseek", s.home.Path("logins.json"), "default model is deepseek-flash")
	s.model.play(reply{reasoning: "look", calls: runs("env").calls})
	s.ok("run", "--mode", "full", "hi")
	s.wantNoTrace(modelKey)

	s.down()
	s.ok("run", "hi")
	wantText(t, s.ok("logout"), "Signed out of deepseek.")
	wantText(t, s.muyu("run", "hi").stderr, "muyu login")
	file, _ := os.ReadFile(s.home.Path("logins.json"))
	wantEqual(t, "the key is left", bytes.Contains(file, []byte(modelKey)), false)
}

// newModelServer lists models, and has the stack's stand-in answer for them. With a key, it wants that.
func newModelServer(s *stack, key string, models ...string) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case key != "" && r.Header.Get("Authorization") != "Bearer "+key:
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/v1/models":
			fmt.Fprintf(w, `{"data":[{"id":"%s"}]}`, strings.Join(models, `"},{"id":"`))
		default:
			r.Header.Set("Authorization", "Bearer "+modelKey)
			s.model.ServeHTTP(w, r)
		}
	}))
	s.t.Cleanup(server.Close)
	return server
}

func TestLoginToALocalServer(t *testing.T) {
	s := newStack(t)
	newWebChat(s, "")
	server := newModelServer(s, "", "large", "small")
	address := strings.TrimPrefix(server.URL, "http://")
	wantText(t, s.up().muyu("login", address).stderr, "choose one with --model: large, small")
	wantText(t, s.ok("login", address, "--model", "small"), server.URL+"/v1", "default model is local/small")
	s.ok("run", "hi")
	wantText(t, string(s.model.lastRequest().raw), `"model":"small"`, `"role":"system"`)

	server.Close()
	wantText(t, s.muyu("login", address, "--json").stdout, `"outcome":"unreachable"`)
	wantText(t, s.ok("login", "--list"), "local (")
}

func TestLoginAtATerminal(t *testing.T) {
	s := newStack(t)
	newWebChat(s, "")
	cmd := s.command("login", newModelServer(s, "sk-typed-key", "large", "small").URL)
	tty, err := pty.Start(cmd)
	if err != nil {
		t.Skip("no terminal: ", err)
	}
	defer tty.Close()
	var screen output
	go func() { _, _ = io.Copy(&screen, tty) }()
	for _, step := range [][2]string{{"API key (not shown): ", "sk-typed-key\r"}, {"Model (a number or a name): ", "2\r"}, {"local/small", ""}} {
		eventually(t, "the screen has "+step[0], func() bool { return strings.Contains(screen.String(), step[0]) })
		_, _ = io.WriteString(tty, step[1])
	}
	s.must(cmd.Wait())
	wantEqual(t, "the key is shown", strings.Contains(screen.String(), "sk-typed-key"), false)
}

// withBrowser has the login page run a script, in a browser that can reach only loopback.
func withBrowser(t *testing.T, script string) (*stack, *webChat) {
	browser := []string{need(t, "chromium"), "--headless", "--no-sandbox", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}
	s := newStack(t)
	c := newWebChat(s, "login.browser = "+string(event.JSON(browser)))
	c.locked(func() { c.page = `localStorage.userToken ??= '{"value":null}'; ` + script })
	return s.up(), c
}

// browserRuns is false where there is no /proc.
func (s *stack) browserRuns() bool {
	paths, _ := filepath.Glob("/proc/*/cmdline")
	for _, path := range paths {
		if args, _ := os.ReadFile(path); bytes.Contains(args, []byte(s.home.Path("login-profile"))) {
			return true
		}
	}
	return false
}

func (s *stack) hasProfile() bool {
	_, err := os.Stat(s.home.Path("login-profile"))
	return err == nil
}

func TestLoginInABrowser(t *testing.T) {
	s, _ := withBrowser(t, `if (location.pathname == "/sign_in") setTimeout(() => location = "/chat", 400);
		else localStorage.userToken = JSON.stringify({value: "`+webToken+`"})`)
	wantText(t, s.ok("login", "--browser", "--accept-risk"), "Signed in to deepseek-web")
	eventually(t, "the browser has gone", func() bool { return !s.browserRuns() })
	wantEqual(t, "the profile is left", s.hasProfile(), false)
	wantText(t, s.ok("run", "hi"), "done")
	s.wantNoTrace(webToken)
}

func TestLoginInABrowserLeavesNothingWhenItIsCut(t *testing.T) {
	s, c := withBrowser(t, `fetch("/opened")`)
	for i, cut := range []func(*process){
		func(p *process) { s.must(p.Process.Signal(os.Interrupt)) },
		func(*process) { s.kill("adapter") },
	} {
		p := s.start("login", "--browser", "--accept-risk")
		eventually(t, "the page is open", func() bool { return c.count("/opened") > i })
		cut(p)
		wantEqual(t, "the command failed", p.wait().code != 0, true)
		eventually(t, "the browser has gone", func() bool { return !s.browserRuns() })
	}
	s.kill("adapter") // the browser may have written to its profile as it left
	wantEqual(t, "the profile is left", s.hasProfile(), false)
	wantText(t, s.ok("login", "--list"), "not signed in")
}

func TestLoginSaysWhyNoBrowserOpens(t *testing.T) {
	s := newStack(t)
	newWebChat(s, fmt.Sprintf("login.browser = [%q, '-c', 'echo Missing X server >&2']", need(t, "sh")))
	wantText(t, s.muyu("login", "--browser", "--accept-risk").stderr, "did not start", "Missing X server", "paste the token")
}
