//go:build linux

package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestSabotage breaks each guarantee from outside, in what one clean trial left, and wants the checker to name it.
func TestSabotage(t *testing.T) {
	s := newScene(t)
	s.want("nothing", "", func() {})

	const notice = `(SELECT min(seq) FROM events WHERE type = 'notice.posted' AND session = '')`
	s.want("a row is deleted", nothingLost, func() {
		s.sql(`DELETE FROM events WHERE seq = (SELECT min(seq) FROM events WHERE type = 'model.replied')`)
	})
	s.want("an acknowledged event gives way to another", nothingLost, func() { s.sql(`UPDATE events SET id = 'other' WHERE seq = ` + notice) })
	s.want("a message is doubled", nothingLost, func() { s.double(`type = 'message.queued' AND session LIKE 'user%'`) })
	s.want("a result is doubled", oneResult, func() { s.double(`type = 'tool.finished'`) })
	s.want("a result is lost", oneResult, func() { s.blank(`type = 'tool.finished' AND body IS NOT NULL`) })
	s.want("the model is sent a call with no result", oneResult, func() {
		response, err := http.Post(s.model.URL, "", strings.NewReader(`{"messages":[{"role":"assistant","tool_calls":[{"id":"1"}]}]}`))
		s.must(err)
		s.must(response.Body.Close())
	})
	s.want("a schedule fires twice", firedOnce, func() { s.double(`type = 'schedule.fired'`) })
	s.want("a turn never ends", continues, func() { s.blank(`type = 'turn.finished' AND body IS NOT NULL`) })
	s.want("a stream skips an event", subscribed, func() { s.editLines(s.path(sawStream), func(l []string) []string { return slices.Delete(l, 5, 6) }) })
	s.want("a follower stops short", subscribed, func() { s.editLines(s.path(sawFollow), func(l []string) []string { return l[:5] }) })
	s.want("a subscriber gets an event again, unkilled", subscribed, func() { s.editLines(s.path(sawOn), func(l []string) []string { return slices.Insert(l, 0, l[0]) }) })

	ran := s.path("work", "automation", traces)
	s.want("a command runs again", ranOnce, func() { s.editLines(ran, func(l []string) []string { return append(l, l[0]) }) })
	s.want("a command runs that was never logged", ranOnce, func() { s.editLines(ran, func(l []string) []string { return append(l, "r0\n") }) })
	s.want("a command succeeds without running", ranOnce, func() { s.editLines(ran, func(l []string) []string { return l[1:] }) })
	s.want("a file is cut short", filesWhole, func() { s.must(os.Truncate(filepath.Join(s.aWorkspace(), "notes"), 1)) })
	s.want("a temporary file stays", filesWhole, func() { s.must(os.WriteFile(filepath.Join(s.aWorkspace(), ".tmp"), nil, 0o600)) })
	s.want("a service gives up, and is restarted", noCrash, func() {
		s.must(s.up(t.Context()))
		agent := s.find(func(p process) bool { return s.role(p) == "agent" })
		agent[0].signal(syscall.SIGQUIT)
		s.must(errors.Join(s.awaitReady(t.Context(), agent), s.interrupt(t.Context(), s.supervisor)))
	})
	s.want("a daemon stays", noneLeft, func() {
		s.patience = 100 * time.Millisecond
		s.must(exec.Command("setsid", "--fork", "sleep", "600").Run())
	})

	for _, database := range []string{"log.db", "checkpoints/runner/store.db"} {
		s.want("a page of "+database+" is overwritten", intact, func() { s.overwritePage(s.home.Path(database)) })
	}
	for name, content := range s.misledProjections() {
		s.want("projections/"+name+" is altered", replays, func() { s.must(os.WriteFile(s.home.Path("projections", name), content, 0o600)) })
	}
	s.want("a kind of work never occurs", allKindsSeen, func() { delete(s.counts, "undo.finished: redo") })
}

func TestFlatness(t *testing.T) {
	for name, test := range map[string]struct {
		at    func(sample float64) usage
		leaks int
	}{
		"warming up": {func(n float64) usage { return usage{min(5+n, 30), min(20+n, 60), 12} }, 0},
		"one burst": {func(n float64) usage {
			return map[bool]usage{false: {10, 40, 12}, true: {90, 900, 90}}[n > 160 && n < 170]
		}, 0},
		"all three grow": {func(n float64) usage { return usage{10 + n/20, 40 + n/4, 12 + n/10} }, 3},
	} {
		soak := &trial{record: newRecord(), samples: map[string][]usage{}}
		for n := range 180 {
			soak.samples["agent"] = append(soak.samples["agent"], test.at(float64(n)))
		}
		if err := soak.checkFlatness(t.Context()); err != nil || len(soak.broken[flat]) != test.leaks {
			t.Errorf("%s: got %q, %v; want %d leaks", name, soak.broken[flat], err, test.leaks)
		}
	}
}
