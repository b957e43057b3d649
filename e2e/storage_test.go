package e2e

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// forDoctor has the stand-in model answer what `muyu doctor` asks.
func (s *stack) forDoctor() *stack {
	routes := http.NewServeMux()
	routes.Handle("/", s.model)
	routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data":[{"id":"stand-in"}]}`) })
	server := httptest.NewServer(routes)
	s.t.Cleanup(server.Close)
	s.env = append(s.env, "MUYU_BASE_URL="+server.URL+"/v1")
	return s
}

func (s *stack) has(name string) bool {
	_, err := os.Stat(filepath.Join(s.dir, name))
	return err == nil
}

func (s *stack) homeFile(name string) []byte {
	content, _ := os.ReadFile(s.home.Path(name))
	return content
}

func (s *stack) spoil(name string, how func([]byte) []byte) {
	s.must(os.WriteFile(s.home.Path(name), how(s.homeFile(name)), 0o600))
}

// garble overwrites n bytes from where a text first is.
func garble(text string, n int) func([]byte) []byte {
	return func(file []byte) []byte {
		before, _, _ := bytes.Cut(file, []byte(text))
		copy(file[len(before):], bytes.Repeat([]byte{1}, n))
		return file
	}
}

func TestDamagedProjectionsAreRebuilt(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("echo hi"))
	s.ok("run", "--mode", "full", "第一行\nsecond line")
	look := func() string {
		defer s.up().down()
		return s.ok("sessions", "list", "--json") + s.ok("ledger", "--by", "tool", "--csv") + s.ok("approvals", "list")
	}
	want := look()
	wantText(t, want, `"title":"第一行"`, `"status":"idle"`, "shell")
	for name, how := range map[string]func([]byte) []byte{
		"cut short": func(b []byte) []byte { return b[:len(b)/2] },
		"garbage":   func(b []byte) []byte { return bytes.Repeat([]byte{'[', 0xff}, len(b)) },
		"other digits": func(b []byte) []byte {
			start, state, _ := bytes.Cut(b, []byte(`"state":`))
			return fmt.Appendf(nil, `%s"state":%s`, start, regexp.MustCompile(`":[1-8]`).ReplaceAll(state, []byte(`":9`)))
		},
	} {
		files, _ := filepath.Glob(s.home.Path("projections", "*.json"))
		for _, file := range files {
			s.spoil(filepath.Join("projections", filepath.Base(file)), how)
		}
		wantEqual(t, name, look(), want)
	}
}

// withHistory gives the log some hundred pages, with a blob among them.
func (s *stack) withHistory() *stack {
	large := event.New("large", "a", event.NoticePosted{Body: event.Text{Text: "<large>" + strings.Repeat("x", 100_000)}})
	do(s.up(), api.AppendEvents, api.AppendRequest{Events: append(notices("a", 0, 2000), large)})
	return s
}

func TestDamagedLogIsExplainedAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	const row = `{"text":"notice-a-1000"}`
	for name, how := range map[string]func([]byte) []byte{
		"header":    garble("SQLite format", 100),
		"emptied":   func([]byte) []byte { return nil },
		"cut short": func(b []byte) []byte { return b[:len(b)/2] },
		"middle page": func(b []byte) []byte {
			clear(b[bytes.Index(b, []byte(row))/4096*4096:][:4096])
			return b
		},
		"one event": garble(row, 12),
		"one blob":  garble("<large>", 2),
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t).forDoctor().withHistory()
			s.down()
			s.spoil("log.db", how)
			spoilt := s.homeFile("log.db")
			wantText(t, s.fails("doctor"), "log.db is damaged (", "`muyu restore`")
			r := s.muyu("events")
			wantText(t, fmt.Sprint(r.code, r.stderr), "1muyu: the log", "is damaged", "`muyu ")
			if s.awaitGone(); name != "one blob" && !bytes.Equal(s.homeFile("log.db"), spoilt) { // only its reader sees a blob's damage
				t.Error("log.db was written to")
			}
			s.must(os.Rename(s.home.Path("log.db"), s.home.Path("damaged.db")))
			s.ok("run", "start afresh")
		})
	}
}

func TestDamageEndsWorkThatWouldBeLost(t *testing.T) {
	s := newStack(t).withHistory()
	s.down()
	s.spoil("log.db", garble(`{"text":"notice-a-1000"}`, 12))
	s.model.play(runs("touch started; until [ -e go ]; do sleep 0.02; done"))
	run := s.up().start("run", "--mode", "full", "go")
	eventually(t, "the command runs", func() bool { return s.has("started") })
	_, err := api.ReadEvents.Call(s.ctx(), s.conn(), api.Query{Session: "a"})
	wantEqual(t, "code", api.AsError(err).Code, api.Damaged)
	for _, r := range []result{run.wait(), s.supervisor.wait()} {
		wantText(t, fmt.Sprint(r.stderr, "exit ", r.code), "event 1001 is garbled", "exit 1")
	}
}

// SQLite itself would take each of these for a crash in the middle of a commit, and go on.
func TestEventsLostWithTheWriteAheadLogAreMissed(t *testing.T) {
	t.Parallel()
	for name, how := range map[string]func([]byte) []byte{
		"header":  func(b []byte) []byte { return append(make([]byte, 32), b[32:]...) },
		"frame":   garble(`{"text":"notice-a-1000"}`, 1),
		"emptied": func([]byte) []byte { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStack(t).forDoctor()
			s.ok("run", "kept")
			s.withHistory()
			killPID(s.service("bus").PID) // first, or it might stop in good order
			s.must(s.supervisor.Process.Kill())
			s.awaitGone()
			s.spoil("log.db-wal", how)
			files := func() map[string]string {
				return map[string]string{"db": string(s.homeFile("log.db")), "wal": string(s.homeFile("log.db-wal"))}
			}
			spoilt := files()
			for _, command := range []string{"doctor", "events"} {
				wantText(t, s.fails(command), "is damaged (it ends at event", "deleting log.db-head")
			}
			wantEqual(t, "untouched", maps.Equal(files(), spoilt), true)
			s.must(os.Remove(s.home.Path("log.db-head")))
			s.must(os.RemoveAll(s.home.Path("projections")))
			s.ok("run", "--continue", "go on")
		})
	}
}

// The times and ids in the log are what a clock left that was ten years fast, and then ten years slow.
func TestOrderDoesNotDependOnTheClock(t *testing.T) {
	s := newStack(t).up()
	for i, years := range []int{10, -10} {
		started := event.SessionStarted{Project: event.ProjectID(s.dir), Mode: event.Full, Manual: true}
		started.Body.Cwd = s.dir
		e := event.New([]string{"zzzz", "0000"}[i], fmt.Sprint("at", years), started)
		e.Time = time.Now().AddDate(years, 0, 0)
		do(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{e}})
	}
	s.ok("run", "now")
	events := s.events()
	wantEqual(t, "the first two", events[0].ID+events[1].ID, "zzzz0000")
	wantEqual(t, "a new event has today's time", time.Since(events[2].Time).Abs() < time.Hour, true)
	listed := do(s, api.ListSessions, api.ListRequest{}).Sessions
	wantEqual(t, "newest first", listed[0].Session+" "+listed[1].Session+" "+listed[2].Session, events[2].Session+" at-10 at10")
}
