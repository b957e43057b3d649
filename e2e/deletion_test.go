package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// private is one word in lower case, so that the search index would hold it as it is.
const private = "zqxprivate"

func TestDeletionLeavesNothingButTheForkAndTheLedger(t *testing.T) {
	s := newStack(t).up()
	id := s.session(event.Full)
	talk(s, id, "shared "+strings.Repeat("x", 100_000))
	fork := do(s, api.ForkSession, api.ForkRequest{Session: id}).Session
	s.model.play(
		calls("task", object{"prompt": private}), runs("echo "+private+" > "+private), says(private),
		calls("muyu_oracle", object{"question": private}),
		calls("shell", object{"command": "echo " + private + "; echo $$ > pid; sleep 600", "background": true}),
		calls("write", object{"path": "notes", "content": private}),
		says(strings.Repeat(private+" ", 20_000)),
	)
	talk(s, id, private)
	do(s, api.RenameSession, api.RenameRequest{Session: id, Title: private})
	eventually(t, "the job runs", func() bool { return s.read("pid") != "" })
	if len(hits(s, private)) < 6 {
		t.Errorf("found only %+v", hits(s, private))
	}
	for _, name := range []string{"ui", "tools", "agent"} { // each saves its projections as it stops
		old, err := os.FindProcess(s.service(name).PID)
		s.must(err)
		s.must(old.Signal(os.Interrupt))
		eventually(t, "it is back", func() bool { return s.service(name).PID != old.Pid })
	}
	ledger := s.ok("ledger", "--json", "--by", "session")

	wantText(t, s.muyu("sessions", "delete", id).stderr, "--yes")
	s.ok("sessions", "delete", id, "--yes")
	wantNowhereInHome(s, private)
	wantEqual(t, "the job is alive", pidAlive(strings.TrimSpace(s.read("pid"))), false)
	wantEqual(t, "jobs", len(do(s, api.ListJobs, api.JobQuery{All: true}).Jobs), 0)
	wantEqual(t, "hits", len(hits(s, private)), 0)
	wantEqual(t, "sessions", titles(s, api.ListRequest{})+titles(s, api.ListRequest{Parent: id}), "shared "+strings.Repeat("x", 73)+"…")
	wantEqual(t, "ledger", s.ok("ledger", "--json", "--by", "session"), ledger)
	wantText(t, s.muyu("sessions", "export", id).stderr, "there is no session")

	s.down()
	s.must(os.RemoveAll(s.home.Path("projections")))
	wantEqual(t, "replayed ledger", s.ok("ledger", "--json", "--by", "session"), ledger)
	s.ok("run", "--session", fork, "more")
	wantEqual(t, "the fork's first message", len(s.model.lastRequest().texts("user")[0]), 100_007)
	wantNowhereInHome(s, private)
}

func TestDeletionStopsWorkAndWithdrawsItsRules(t *testing.T) {
	s := newStack(t).up()
	allow := func(session, command string) {
		s.model.play(runs(command))
		_, asked := await[event.ApprovalRequested](s, session, s.say(session, "go").Seq)
		done := do(s, api.AnswerApproval, api.AnswerRequest{Session: session, Call: asked.Call, Allow: true, Always: true})
		await[event.TurnFinished](s, session, done.Seq)
	}
	rules := func() []string { return do(s, api.ListPermissions, api.FolderRef{Cwd: s.dir}).Rules }
	kept, waiting, running := s.session(event.Ask), s.session(event.Ask), s.session(event.Full)
	allow(kept, "mkdir kept")
	want := fmt.Sprint(rules())
	allow(waiting, private+"revoked")
	do(s, api.RevokePermission, api.RevokeRequest{Cwd: s.dir, Rule: rules()[1]})
	allow(waiting, private)
	s.model.play(runs("touch " + private))
	await[event.ApprovalRequested](s, waiting, s.say(waiting, "go").Seq)
	delegates(s, "echo "+private+"; echo $$ > pid; sleep 600")
	s.say(running, "go")
	eventually(t, "the subagent's command runs", func() bool { return s.read("pid") != "" })

	s.ok("sessions", "delete", "--yes", waiting, running)
	wantNowhereInHome(s, private)
	wantEqual(t, "the command is alive", pidAlive(strings.TrimSpace(s.read("pid"))), false)
	wantEqual(t, "approvals", len(do(s, api.ListApprovals, api.None{}).Approvals), 0)
	wantEqual(t, "rules", fmt.Sprint(rules()), want)
	s.down()
	s.must(os.RemoveAll(s.home.Path("projections")))
	s.up()
	wantEqual(t, "replayed rules", fmt.Sprint(rules()), want)
}

func TestDeletionResumesAfterACrash(t *testing.T) {
	s := newStack(t).up()
	delegates(s, "echo "+private+" > file")
	id := s.session(event.Full)
	talk(s, id, private)
	hits(s, private)
	_, err := eventlog.Append(s.ctx(), s.conn(), event.New(event.NewID(), id, event.SessionDeleted{}))
	s.must(err)
	s.crash()
	s.up()
	await[event.SessionErased](s, id, 0)
	wantNowhereInHome(s, private)
}

func TestDeletionErasesTheFoldersPath(t *testing.T) {
	s := newStack(t)
	s.must(os.Mkdir(filepath.Join(s.dir, private), 0o700))
	s.model.play(runs("echo x > x"))
	s.ok("run", "--mode", "full", "--cwd", private, "go")
	s.ok("sessions", "delete", s.events()[0].Session, "--yes")
	wantNowhereInHome(s, private)
}

func TestManualSessionStartsAgainAfterDeletion(t *testing.T) {
	s := newStack(t)
	s.tool("shell", object{"command": "echo " + private})
	id := s.events()[0].Session
	stale, cache := s.home.Path("projections", "stale.json"), s.home.Path("projections", "cache.json")
	s.must(os.WriteFile(stale, asJSON(object{"log": "some", "cursor": 1, "state": object{"title": private}}), 0o600))
	s.must(os.WriteFile(cache, []byte("{}"), 0o600))
	s.ok("sessions", "delete", id, "--yes")
	wantNowhereInHome(s, private)
	s.must(os.Remove(cache))
	s.tool("shell", object{"command": "echo anew"})
	wantText(t, s.ok("sessions", "search", "anew"), id)
	wantText(t, s.ok("sessions", "export", id), "command: echo anew")
}
