package e2e

import (
	"database/sql"
	"encoding/json"
	"net"
	"os"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

func status(s *stack) []home.Process {
	var got struct{ Services []home.Process }
	s.must(json.Unmarshal([]byte(s.ok("status", "--json")), &got))
	return got.Services
}

func TestServicesEndWithTheirSupervisor(t *testing.T) {
	s := newStack(t).up()
	wantEqual(t, "services", len(status(s)), 6)
	wantText(t, s.muyu("up", "--no-open").stderr, "already running")
	s.must(s.supervisor.Process.Kill())
	s.ok("run", "at once, while they are still stopping")
	s.awaitGone()
	wantEqual(t, "services", len(status(s)), 0)
}

func TestOnDemandStackLastsUntilItsLastClientLeaves(t *testing.T) {
	s := newStack(t)
	first := s.start("events", "--follow")
	bus := s.service("bus")
	s.ok("run", "go")
	eventually(t, "the follower sees the turn end", func() bool { return strings.Contains(first.stdout.String(), "turn.finished") })
	s.up()
	s.must(first.Process.Kill())
	s.ok("run", "again")
	wantEqual(t, "bus", s.service("bus"), bus)
	s.down()
	wantEqual(t, "services", len(status(s)), 0)
}

func TestClientsThatStartTogetherShareAStack(t *testing.T) {
	s := newStack(t)
	var runs []*process
	for range 5 {
		runs = append(runs, s.start("run", "go"))
	}
	for _, run := range runs {
		r := run.wait()
		wantEqual(t, "answer; "+r.stderr, r.stdout, "done\n")
	}
}

func TestBusyPortIsExplained(t *testing.T) {
	for _, service := range []string{"bus", "ui"} {
		t.Run(service, func(t *testing.T) {
			s := newStack(t)
			taken, err := net.Listen("tcp", "127.0.0.1:0")
			s.must(err)
			defer taken.Close()
			_, port, _ := net.SplitHostPort(taken.Addr().String())
			s.env = append(s.env, config.PortVariable(service)+"="+port)
			r := s.muyu("up", "--no-open")
			wantEqual(t, "exit", r.code, 1)
			wantEqual(t, "lines of "+r.stderr, strings.Count(r.stderr, "\n"), 1)
			wantText(t, r.stderr, "cannot listen on port "+port, "set ports."+service)
		})
	}
}

func TestNewerDatabaseIsRefusedUntouched(t *testing.T) {
	s := newStack(t)
	s.ok("run", "go")
	db, err := sql.Open("sqlite3", s.home.Path("log.db"))
	s.must(err)
	_, err = db.Exec(`PRAGMA user_version = 99`)
	s.must(err)
	s.must(db.Close())
	before, err := os.ReadFile(s.home.Path("log.db"))
	s.must(err)

	r := s.muyu("events")
	wantEqual(t, "exit", r.code, 1)
	wantText(t, r.stderr, "format 99, from a newer Muyu", "upgrade")
	after, err := os.ReadFile(s.home.Path("log.db"))
	s.must(err)
	wantEqual(t, "untouched", string(before) == string(after), true)
}

func TestServicesRunWithoutTheSupervisor(t *testing.T) {
	s := newStack(t)
	for _, name := range services {
		s.start("serve", name)
	}
	pid := s.service("agent").PID
	s.service("bus")
	wantEqual(t, "answer", s.ok("run", "go"), "done\n")
	wantEqual(t, "agent", s.service("agent").PID, pid)
	wantText(t, s.muyu("serve", "agent").stderr, "the agent is already running")
	wantEqual(t, "sessions", do(s, api.ListSessions, api.ListRequest{}).Total, 1)
}
