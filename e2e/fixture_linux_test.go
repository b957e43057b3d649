package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

// fixtureRoot is where the homes in testdata/homes had their project.
const fixtureRoot = "/tmp/muyu-fixture"

func TestHomesOfReleasedVersionsOpenWhole(t *testing.T) {
	t.Parallel()
	logs, _ := filepath.Glob("testdata/homes/*/home/log.db")
	if len(logs) == 0 {
		t.Fatal("there is no home in testdata/homes")
	}
	for _, log := range logs {
		fixture := filepath.Dir(filepath.Dir(log))
		t.Run(filepath.Base(fixture), func(t *testing.T) { continueIn(fromFixture(t, fixture), fixture) })
	}
}

func fromFixture(t *testing.T, fixture string) *stack {
	s := newStack(t).forDoctor()
	// Another run of the tests may want the project's place too.
	parent, err := os.Open(filepath.Dir(fixtureRoot))
	s.must(err)
	s.must(syscall.Flock(int(parent.Fd()), syscall.LOCK_EX))
	t.Cleanup(func() {
		s.awaitGone()
		_ = os.RemoveAll(fixtureRoot)
		parent.Close()
	})
	s.dir = filepath.Join(fixtureRoot, "project")
	s.must(os.RemoveAll(fixtureRoot))
	s.must(os.CopyFS(s.dir, os.DirFS(filepath.Join(fixture, "project"))))
	s.must(os.Chmod(filepath.Join(s.dir, "诗.txt"), 0o644))
	s.must(os.CopyFS(string(s.home), os.DirFS(filepath.Join(fixture, "home"))))
	return s
}

// continueIn starts its stacks on demand until the schedule is paused, so that it is not fired in a later year.
func continueIn(s *stack, fixture string) {
	t := s.t
	said := func(name string) string {
		text, err := os.ReadFile(filepath.Join(fixture, "said", name))
		s.must(err)
		return string(text)
	}
	wantText(t, s.muyu("doctor").stdout, "every page is sound")
	wantEqual(t, "every event is as it was", strings.HasPrefix(s.ok("events"), said("events.jsonl")), true)
	wantEqual(t, "ledger", s.ok("ledger", "--by", "tool", "--csv"), said("ledger.csv"))
	wantEqual(t, "token", s.ok("token", "--scope", "read"), said("token.txt"))
	sessions := s.ok("sessions", "list")
	wantEqual(t, "the poem and its fork in "+sessions, strings.Count(sessions, "一首诗"), 2)
	wantEqual(t, "the deleted session is listed", strings.Contains(sessions, "deleted"), false)
	wantText(t, s.ok("sessions", "search", "木鱼"), "poem", "已经添好")
	wantText(t, s.ok("schedule", "show", "leap"), "0 9 29 2 *", "闰日问候")
	wantText(t, s.ok("rule", "list"), "errors", "错误")
	wantText(t, s.ok("subscribers"), "phone", "turn.finished")
	wantText(t, s.ok("approvals", "list"), "asking", "第二行")

	s.ok("undo", "--session", "poem")
	wantEqual(t, "after undo", s.read("诗.txt"), "第一行\n")
	inherited := s.events("--type", event.TypeHistoryInherited)[0].Session
	for _, session := range []string{"poem", inherited} {
		s.ok("run", "--session", session, "继续")
		wantText(t, string(s.model.lastRequest().raw), strings.Repeat("南无", 12_000), "先改文件。", "已经添好", "继续")
	}

	s.ok("schedule", "pause", "leap")
	s.up().ok("approvals", "allow", "asking.t1.1.1")
	s.ok("wait", "asking")
	wantEqual(t, "after the approved command", s.read("诗.txt"), "第一行\n第二行\n")

	s.ok("run", "新的")
	started := all[event.SessionStarted](s)
	wantEqual(t, "max_steps of config.toml", started[len(started)-1].Budget.Steps, 77)
}
