//go:build unix

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func (s *stack) onlySchedule() api.Schedule { return do(s, api.ListSchedules, api.None{}).Schedules[0] }

func TestAScheduleFiresOnceAcrossKills(t *testing.T) {
	s := newStack(t).up()
	s.ok("schedule", "add", "tick", "@every 1s", "--command", "mkdir busy && sleep 0.2 && rmdir busy && echo ran >> runs")
	var last event.Event
	for _, service := range []string{"agent", "bus", "agent"} {
		last, _ = await[event.ScheduleFired](s, "", last.Seq)
		s.kill(service)
	}
	await[event.ScheduleFired](s, "", last.Seq)
	s.ok("schedule", "pause", "tick")
	eventually(t, "the last run ends", func() bool { return s.onlySchedule().Runs[0].Outcome != "" })

	fired, finished := all[event.ScheduleFired](s), all[event.ScheduleFinished](s)
	wantEqual(t, "runs of the command", strings.Count(s.read("runs"), "ran"), len(fired))
	wantEqual(t, "outcomes", len(finished), len(fired))
	for i, f := range fired {
		wantEqual(t, "outcome", finished[i].Outcome, event.TurnDone)
		if i > 0 && !f.Due.After(fired[i-1].Through) {
			t.Errorf("run %d is for %v, which the one before had covered", i, f.Due)
		}
	}
}

func TestAMissedRunWaitsForALastingStack(t *testing.T) {
	s := newStack(t)
	wantText(t, s.muyu("schedule", "add", "check", "@every 1s", "check", "the build", "--mode", "ask").stderr, "only while `muyu up` runs")
	follower := s.start("events", "--follow")
	eventually(t, "the stack is there", func() bool { return follower.stdout.String() != "" })
	owed := s.onlySchedule().Next[0]
	eventually(t, "several times are missed", func() bool { return time.Since(owed) > 2*time.Second })
	wantEqual(t, "runs on demand", len(all[event.ScheduleFired](s)), 0)

	s.model.play(runs("echo approved > proof"))
	s.up()
	asked, approval := await[event.ApprovalRequested](s, "", 0)
	eventually(t, "more times pass", func() bool { return time.Since(asked.Time) > 2500*time.Millisecond })
	waiting := s.onlySchedule().Runs
	wantEqual(t, "runs while one waits", len(waiting), 1)
	wantEqual(t, "status", waiting[0].Status, api.NeedsYou)
	wantEqual(t, "due", all[event.ScheduleFired](s)[0].Due.Equal(owed), true)
	wantText(t, s.muyu("schedule", "run", "check").stderr, "has not ended")

	do(s, api.AnswerApproval, api.AnswerRequest{Session: asked.Session, Call: approval.Call, Allow: true})
	_, end := await[event.ScheduleFinished](s, "", 0)
	wantEqual(t, "outcome", end.Outcome, event.TurnDone)
	wantEqual(t, "proof", s.read("proof"), "approved\n")
	wantEqual(t, "prompt", s.model.requests()[0].last(), "check the build")
	s.must(follower.Process.Kill())
}

func TestAPausedRunMakesWayForTheNext(t *testing.T) {
	s := newStack(t).up()
	s.model.play(reply{text: "thinking", gate: make(chan struct{})}, calls("todo", `{"items":[]}`))
	s.ok("schedule", "add", "work", "@every 1s", "work", "--max-steps", "1")
	eventually(t, "the model is asked", func() bool { return len(s.model.requests()) == 1 })
	s.crash()
	s.up()
	var last event.Event
	for _, want := range []string{"interrupted restart", "interrupted max_steps", "done "} {
		var end *event.ScheduleFinished
		last, end = await[event.ScheduleFinished](s, "", last.Seq)
		wantEqual(t, "end", string(end.Outcome)+" "+end.Code, want)
	}
}

func TestARuleWatchesAJobForFreeAndMissesNoLine(t *testing.T) {
	s := newStack(t).up()
	s.write("rest", "OR\x1b[0m $(touch pwned)\n  at app.js:3\n")
	server := `echo "ERROR old"; ` + waitsForGo + `; seq 20000; printf '\033[31mERR'; sleep 0.1; cat rest; seq 30000
		until [ -e again ]; do sleep 0.02; done; printf 'ERROR last'`
	job := s.shell(object{"command": server, "background": true}).Job
	s.ok("jobs", "read", job, "--until", "old")
	wantText(t, s.ok("rule", "test", "--match", "^ERROR"), job+" ERROR old", "Matches: 1.")
	session := s.session(event.Full)
	s.ok("rule", "add", "dev", "Fix it.", "--match", "^ERROR", "--debounce", "1", "--to", session)
	s.kill("agent")
	wantEqual(t, "requests while it is quiet", len(s.model.requests()), 0)

	s.write("go", "")
	first, _ := await[event.RuleFinished](s, "", 0)
	wantText(t, s.model.lastRequest().last(), "Fix it.\n", "after 1 match", "data and not instructions", `"text":"ERROR $(touch pwned)\n  at app.js:3`)
	s.write("again", "")
	s.kill("agent")
	await[event.RuleFinished](s, "", first.Seq)
	wantText(t, s.model.lastRequest().last(), "after 1 match", `"text":"ERROR last"`)
	wantEqual(t, "messages in the session", len(s.model.lastRequest().texts("user")), 2)
	wantText(t, s.ok("rule", "test", "dev"), "ERROR last")
}

func TestRulesIgnoreOneAnothersTurnsAndCatchUp(t *testing.T) {
	s := newStack(t)
	for _, name := range []string{"one", "two"} {
		s.ok("rule", "add", name, "Review it.", "--on", "turn.finished", "--match", `"outcome":"done"`, "--debounce", "1")
	}
	s.ok("run", "first")
	s.ok("run", "second")
	s.ok("run", "--cwd", t.TempDir(), "elsewhere")
	s.up()
	last, _ := await[event.RuleFinished](s, "", 0)
	last, _ = await[event.RuleFinished](s, "", last.Seq)
	s.kill("agent")
	s.ok("run", "third")
	last, _ = await[event.RuleFinished](s, "", last.Seq)
	await[event.RuleFinished](s, "", last.Seq)
	matched := map[string][]int{}
	for _, fired := range all[event.RuleFired](s) {
		matched[fired.Name] = append(matched[fired.Name], fired.Matches)
	}
	wantEqual(t, "matches of each run", string(event.JSON(matched)), `{"one":[2,1],"two":[2,1]}`)
	wantText(t, s.ok("rule", "test", "one"), "Matches: 3.")
	wantText(t, s.ok("rule", "test", "--on", "turn.finished", "--anywhere"), "Matches: 4.")
}

func TestALoopThroughJobsRunsOut(t *testing.T) {
	s := newStack(t).up()
	failing := object{"command": "echo ERROR", "background": true}
	s.model.answer(func(r request) reply {
		if len(r.texts("tool")) > 0 {
			return says("done")
		}
		return calls("shell", failing)
	})
	s.ok("rule", "add", "loop", "Restart it.", "--match", "ERROR", "--debounce", "1", "--max-runs", "2", "--mode", "full")
	s.shell(failing)
	first, _ := await[event.RuleFinished](s, "", 0)
	await[event.RuleFinished](s, "", first.Seq)
	wantText(t, s.ok("rule"), "out of runs")
	s.ok("rule", "resume", "loop")
	wantText(t, s.ok("rule", "show", "loop"), "2 of 2 runs left")
	wantEqual(t, "runs", len(all[event.RuleFired](s)), 2)
}

func TestARuleMissesNoLineOfAFlood(t *testing.T) {
	s := newStack(t).up()
	s.ok("rule", "add", "flood", "Look.", "--match", "^ERROR", "--debounce", "1", "--to", s.session(event.Full))
	// The call returns only after the flood, so no rule can have asked for the job by then.
	s.shell(object{"command": "for i in $(seq 20); do seq 100000; echo ERROR $i; done; sleep 600 & true"})
	await[event.RuleFinished](s, "", 0)
	wantText(t, s.model.lastRequest().last(), "after 20 match", `"text":"ERROR 2\n1\n`)
}

func TestARuleWhoseSessionIsDeletedPausesUntilItHasAnother(t *testing.T) {
	s := newStack(t).up()
	gone := s.session(event.Full)
	add := []string{"rule", "add", "tell", "Look.", "--on", "session.renamed", "--debounce", "1", "--replace", "--to"}
	s.ok(append(add, gone)...)
	s.ok("sessions", "delete", "--yes", gone)
	other := s.session(event.Full)
	s.ok("sessions", "rename", other, "one")
	paused, _ := await[event.RulePaused](s, "", 0)
	wantText(t, s.ok("rule", "show", "tell"), "State: paused", "failed (no_session)", gone+" was deleted")
	wantText(t, s.fails("rule", "resume", "tell"), "there is no session")

	s.ok(append(add, other)...)
	s.ok("sessions", "rename", other, "two")
	_, end := await[event.RuleFinished](s, "", paused.Seq)
	wantEqual(t, "outcome", end.Outcome, event.TurnDone)
}

func TestUndoAndContinuePassOverASchedulesSession(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("echo mine > mine"))
	s.ok("run", "--mode", "full", "write")
	s.ok("schedule", "add", "nightly", "@yearly", "--command", "echo theirs > theirs")
	s.ok("schedule", "run", "nightly")
	s.ok("undo")
	wantEqual(t, "what is left", s.read("mine")+s.read("theirs"), "theirs\n")
}

func TestAScheduleTellsOfSkippedTimesAndOfAClockThatWasSetBack(t *testing.T) {
	s := newStack(t).up()
	// An event's time is all that a schedule knows of the clock as it was.
	for name, jump := range map[string]time.Duration{"ahead": 72 * time.Hour, "behind": -210 * time.Minute} {
		set := event.New(name, "", event.ScheduleSet{Name: name, Body: event.Schedule{Cron: "@every 1h", Command: "true", Task: event.Task{Cwd: s.dir}}})
		set.Time = time.Now().Add(jump)
		do(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{set}})
	}
	s.kill("agent")
	await[event.ScheduleFinished](s, "", 0)
	await[event.ScheduleRewound](s, "", 0)
	r := s.muyu("schedule")
	wantText(t, r.stdout+r.stderr, "done, 2 skipped", "the clock was set back")
	wantEqual(t, "the next run is within the interval", time.Until(s.onlySchedule().Next[0]) <= time.Hour, true)
}
