package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/home"
)

var services = []string{"bus", "adapter", "agent", "runner", "tools", "ui"}

// stack is a home, a workspace and a stand-in model of a test's own. Until up is
// called, each command starts the services on demand.
type stack struct {
	t          testing.TB
	home       home.Dir
	dir        string   // the workspace, where commands run
	env        []string // append to it before starting anything
	model      *model
	supervisor *process
	bus        *api.Conn
	external   config.Bus // how to reach a bus that is not the embedded one
}

// newStack also makes the test parallel.
func newStack(t testing.TB) *stack {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &stack{t: t, home: home.Dir(filepath.Join(root, "home")), dir: filepath.Join(root, "ws"), model: newModel(t)}
	s.must(os.MkdirAll(s.home.Path("run"), 0o700))
	s.must(os.Mkdir(s.dir, 0o755))
	s.env = slices.Concat(config.WithoutProvider(os.Environ()), isolated(string(s.home)),
		[]string{"MUYU_BASE_URL=" + s.model.URL + "/v1", "MUYU_API_KEY=" + modelKey, "MUYU_MODEL=stand-in"})
	t.Cleanup(func() {
		s.awaitGone()
		if log, _ := os.ReadFile(s.home.Path("muyu.log")); t.Failed() {
			t.Logf("muyu.log:\n%s", log)
		}
	})
	return s
}

func (s *stack) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stack) ctx() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	s.t.Cleanup(cancel)
	return ctx
}

// configure writes config.toml.
func (s *stack) configure(toml string) *stack {
	s.must(os.WriteFile(s.home.Path("config.toml"), []byte(toml), 0o600))
	return s
}

// write and read use a file of the workspace. A missing file reads as empty.
func (s *stack) write(name, content string) {
	s.must(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o755))
	s.must(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644))
}

func (s *stack) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(s.dir, name))
	return string(content)
}

type process struct {
	*exec.Cmd
	t              testing.TB
	stdout, stderr output
	ended          chan struct{}
}

// output can be read while it is being written.
type output struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.b.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.b.String()
}

type result struct {
	stdout, stderr string
	code           int
}

// command prepares muyu for launch.
func (s *stack) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// launch starts a command, and kills it at the end of the test if need be.
func (s *stack) launch(cmd *exec.Cmd) *process {
	s.t.Helper()
	p := &process{Cmd: cmd, t: s.t, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	s.must(cmd.Start())
	go func() {
		_ = cmd.Wait()
		close(p.ended)
	}()
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-p.ended
	})
	return p
}

func (p *process) over() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) wait() result {
	p.t.Helper()
	eventually(p.t, strings.Join(p.Args, " ")+" ends", p.over)
	return result{p.stdout.String(), p.stderr.String(), p.ProcessState.ExitCode()}
}

// start runs muyu in the background; muyu runs it to its end; ok also wants it to succeed.
func (s *stack) start(args ...string) *process { return s.launch(s.command(args...)) }

func (s *stack) muyu(args ...string) result {
	s.t.Helper()
	return s.start(args...).wait()
}

func (s *stack) ok(args ...string) string {
	s.t.Helper()
	r := s.muyu(args...)
	if r.code != 0 {
		s.t.Fatalf("muyu %v: exit %d\n%s%s", args, r.code, r.stdout, r.stderr)
	}
	return r.stdout
}

// fails runs a command that must fail, and returns all that it printed.
func (s *stack) fails(args ...string) string {
	s.t.Helper()
	r := s.muyu(args...)
	wantEqual(s.t, "exit of "+strings.Join(args, " "), r.code, 1)
	return r.stdout + r.stderr
}

// tool is `muyu tool`. Its args are JSON text, or a value to encode.
func (s *stack) tool(name string, args any) (reply api.RunReply) {
	s.t.Helper()
	r := s.muyu("tool", name, string(asJSON(args)))
	if err := json.Unmarshal([]byte(r.stdout), &reply); err != nil {
		s.t.Fatalf("muyu tool %s: exit %d\n%s%s", name, r.code, r.stdout, r.stderr)
	}
	return reply
}

func asJSON(v any) []byte {
	if text, ok := v.(string); ok {
		return []byte(text)
	}
	return event.JSON(v)
}

// up starts a permanent stack, and returns once it is ready.
func (s *stack) up() *stack {
	s.t.Helper()
	p := s.start("up", "--no-open")
	eventually(s.t, "the stack is up", func() bool { return strings.Contains(p.stdout.String(), "#code=") || p.over() })
	if s.supervisor = p; p.over() {
		s.t.Fatalf("muyu up: %s", p.stderr.String())
	}
	return s
}

// down stops the stack as Ctrl-C does.
func (s *stack) down() {
	s.t.Helper()
	s.must(s.supervisor.Process.Signal(os.Interrupt))
	wantEqual(s.t, "exit of muyu up", s.supervisor.wait().code, 0)
}

// crash gives SIGKILL to the supervisor and to every service.
func (s *stack) crash() {
	s.t.Helper()
	var pids []int
	for _, name := range services {
		pids = append(pids, s.service(name).PID)
	}
	s.must(s.supervisor.Process.Kill())
	for _, pid := range slices.Backward(pids) {
		killPID(pid)
	}
	s.awaitGone()
}

func pidAlive(pid string) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
	return len(state) > 0 && !strings.Contains(string(state), "Z")
}

func killPID(pid int) {
	if p, err := os.FindProcess(pid); err == nil {
		_ = p.Kill()
	}
}

func (s *stack) awaitGone() {
	s.t.Helper()
	eventually(s.t, "the services are gone", func() bool { return !slices.ContainsFunc(services, s.home.Locked) && !s.home.Locked("supervisor") })
}

// service waits until the named service is ready.
func (s *stack) service(name string) (p home.Process) {
	s.t.Helper()
	eventually(s.t, "the "+name+" is ready", func() (ok bool) {
		p, ok = s.home.Lookup(name)
		return ok
	})
	return p
}

// kill gives a service SIGKILL, and waits for its successor.
func (s *stack) kill(name string) {
	s.t.Helper()
	old := s.service(name).PID
	killPID(old)
	eventually(s.t, "the "+name+" is back", func() bool { return s.service(name).PID != old })
}

func (s *stack) token(scope api.Scope) string {
	secret, err := s.home.Secret()
	s.must(err)
	return secret.Token(scope)
}

func (s *stack) connect(scope api.Scope) *api.Conn {
	s.t.Helper()
	cfg := config.Default(s.home)
	cfg.Bus = s.external
	conn, err := cfg.Connect(s.ctx(), scope)
	s.must(err)
	s.t.Cleanup(conn.Close)
	return conn
}

// conn is the owner's connection to a stack that is up.
func (s *stack) conn() *api.Conn {
	if s.bus == nil {
		s.bus = s.connect(api.Owner)
	}
	return s.bus
}

// do calls an operation that must succeed.
func do[Req, Reply any](s *stack, op api.Op[Req, Reply], req Req) Reply {
	s.t.Helper()
	reply, err := op.Call(s.ctx(), s.conn(), req)
	s.must(err)
	return reply
}

// request is an owner's HTTP request to a service. Its body is nil, JSON text or a value to encode.
func (s *stack) request(service, method, path string, body any) *http.Request {
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(asJSON(body))
	}
	r, err := http.NewRequestWithContext(s.ctx(), method, "http://"+s.service(service).Addr+path, content)
	s.must(err)
	r.Header.Set("Authorization", "Bearer "+s.token(api.Owner))
	return r
}

func (s *stack) fetch(r *http.Request) (status int, body string) {
	s.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(r)
	s.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	s.must(err)
	return response.StatusCode, string(content)
}

// session starts a session in the workspace, and say sends it a message.
func (s *stack) session(mode event.Mode) string {
	s.t.Helper()
	return do(s, api.StartSession, api.StartRequest{Cwd: s.dir, Mode: mode}).Session
}

func (s *stack) say(session, text string) api.Sent {
	s.t.Helper()
	return do(s, api.SendMessage, api.SendRequest{Session: session, Text: text})
}

// await returns the first event after a seq whose payload is a P. The stack must be up.
func await[P any](s *stack, session string, after int64) (found event.Event, payload *P) {
	s.t.Helper()
	err := eventlog.Until(s.ctx(), s.conn(), api.Query{After: after, Session: session}, func(e event.Event, p any) (ok bool) {
		found = e
		payload, ok = p.(*P)
		return ok
	})
	if err != nil {
		s.t.Fatalf("waiting for %T: %v\nthe log:\n%s", payload, err, s.ok("events"))
	}
	return found, payload
}

// events is the whole log, by `muyu events`.
func (s *stack) events(args ...string) (events []event.Event) {
	s.t.Helper()
	for line := range strings.Lines(s.ok(append([]string{"events"}, args...)...)) {
		var e event.Event
		s.must(json.Unmarshal([]byte(line), &e))
		events = append(events, e)
	}
	return events
}

// all returns each P in the log.
func all[P any](s *stack) (found []*P) {
	s.t.Helper()
	for _, e := range s.events() {
		payload, err := e.Payload()
		s.must(err)
		if p, ok := payload.(*P); ok {
			found = append(found, p)
		}
	}
	return found
}
