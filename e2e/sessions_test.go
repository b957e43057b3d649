package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// talk sends a message, and waits for the end of its turn.
func talk(s *stack, session, text string) api.Sent {
	s.t.Helper()
	sent := s.say(session, text)
	await[event.TurnFinished](s, session, sent.Seq)
	return sent
}

func titles(s *stack, req api.ListRequest) string {
	var found []string
	for _, listed := range do(s, api.ListSessions, req).Sessions {
		found = append(found, listed.Title)
	}
	return strings.Join(found, ",")
}

func hits(s *stack, query string) []api.FindHit {
	return do(s, api.SearchSessions, api.FindRequest{Query: query}).Hits
}

func rawMessages(s *stack, r request) []json.RawMessage {
	var sent struct{ Messages []json.RawMessage }
	s.must(json.Unmarshal(r.raw, &sent))
	return sent.Messages
}

func TestSessionsAreNamedAndArchived(t *testing.T) {
	s := newStack(t).up()
	a, b, c := s.session(event.Full), s.session(event.Full), s.session(event.Full)
	talk(s, a, "  first line\nsecond line")
	talk(s, b, "other")
	do(s, api.RunTool, api.RunRequest{Session: c, Tool: "shell", Args: asJSON(object{"command": "echo hi"})})
	wantEqual(t, "titles", titles(s, api.ListRequest{}), "!echo hi,other,first line")
	s.ok("sessions", "rename", a, "新的", "title\x1b[2J")
	s.ok("sessions", "archive", b)
	wantEqual(t, "titles", titles(s, api.ListRequest{}), "!echo hi,新的 title\x1b[2J")
	wantText(t, s.ok("sessions"), a, "新的 title␛[2J")
	wantText(t, s.ok("sessions", "list", "--archived"), b)
	talk(s, b, "back")
	wantEqual(t, "archived", titles(s, api.ListRequest{Archived: true}), "")
	wantText(t, s.muyu("sessions", "rename", "nope", "x").stderr, `no session "nope"`)
}

func TestRootNeedsYouForItsSubagent(t *testing.T) {
	s := newStack(t).up()
	delegates(s, "touch x")
	root := s.session(event.Ask)
	s.say(root, "go")
	await[event.ApprovalRequested](s, "", 0)
	s.session(event.Ask)
	first := do(s, api.ListSessions, api.ListRequest{Active: true, Limit: 1}).Sessions[0]
	wantEqual(t, "the first", fmt.Sprint(first.Session, first.Status), fmt.Sprint(root, api.NeedsYou))
}

// Case T3.
func TestForkSendsThePastUnchanged(t *testing.T) {
	s := newStack(t).up()
	thought := runs("echo x >> count")
	thought.reasoning = "first I count\n\t木鱼 <&>"
	s.model.play(thought, says("counted"))
	id := s.session(event.Full)
	talk(s, id, "one")
	second := talk(s, id, "two")
	past := rawMessages(s, s.model.lastRequest())

	fork := strings.TrimSpace(s.ok("sessions", "fork", id, "--before", fmt.Sprint(second.Seq)))
	s.crash()
	s.up()
	s.ok("run", "--session", fork, "instead")
	wantEqual(t, "messages", userMessages(s), "one,instead")
	wantEqual(t, "reasoning", s.model.lastRequest().Messages[2].Reasoning, thought.reasoning)
	if got := rawMessages(s, s.model.lastRequest()); !reflect.DeepEqual(got[:5], past[:5]) {
		t.Errorf("the fork's past differs:\n%s\n%s", got, past)
	}
	again := s.ok("sessions", "fork", fork, "--at", hits(s, "counted")[0].Event)
	s.ok("run", "--session", strings.TrimSpace(again), "third")
	wantEqual(t, "messages", userMessages(s), "one,third")
	wantEqual(t, "count", s.read("count"), "x\n")
}

func TestForkOfAWaitingCallRunsNothing(t *testing.T) {
	s := newStack(t).up()
	s.model.play(runs("echo x >> count"))
	id := s.session(event.Ask)
	s.say(id, "go")
	await[event.ApprovalRequested](s, id, 0)
	fork := do(s, api.ForkSession, api.ForkRequest{Session: id}).Session
	talk(s, fork, "and now?")
	wantText(t, s.model.lastRequest().texts("tool")[0], "copied before the call had a result")
	wantEqual(t, "approvals", len(do(s, api.ListApprovals, api.None{}).Approvals), 1)
	wantEqual(t, "count", s.read("count"), "")
}

func TestImportBringsOnlyTheConversation(t *testing.T) {
	s := newStack(t).configure(`mode = "ask"`).up()
	s.model.play(runs("echo x >> count; echo 香炉"), says(strings.Repeat("long ", 20_000)))
	id := s.session(event.Full)
	talk(s, id, "one")
	past := rawMessages(s, s.model.lastRequest())
	_, markdown := s.fetch(s.request("ui", "GET", "/api/sessions/"+id+"/export", nil))
	wantText(t, markdown, "# one\n", "## User\n\n> one\n", "```\ncommand: echo x >> count; echo 香炉\n```", "**Result: shell (ok)**")
	_, file := s.fetch(s.request("ui", "GET", "/api/sessions/"+id+"/export?format=jsonl", nil))
	wantEqual(t, "the command's export", s.ok("sessions", "export", id, "--format", "jsonl") == file, true)

	call := event.ToolRequested{Call: "c", Tool: "shell"}
	call.Body.Args = asJSON(object{"command": "echo x >> count"})
	file += string(event.JSON(event.New("c", id, call))) + "\n" + string(event.JSON(event.New("q", id, event.MessageQueued{Message: "q"})))
	elsewhere, asked := t.TempDir(), len(s.model.requests())
	status, body := s.fetch(s.request("ui", "POST", "/api/sessions/import?cwd="+url.QueryEscape(elsewhere), file))
	var imported api.SessionRef
	if err := json.Unmarshal([]byte(body), &imported); err != nil || status != http.StatusOK {
		t.Fatal(status, body)
	}
	listed := do(s, api.ListSessions, api.ListRequest{Cwd: elsewhere}).Sessions[0]
	wantEqual(t, "listed", fmt.Sprintf("%s %s %s", listed.Title, listed.Mode, listed.Status), "one ask idle")
	wantEqual(t, "found in", hits(s, "香炉")[0].Session, imported.Session)
	talk(s, imported.Session, "two")
	wantEqual(t, "requests", len(s.model.requests()), asked+1)
	if got := rawMessages(s, s.model.lastRequest()); !reflect.DeepEqual(got[1:4], past[1:]) || reflect.DeepEqual(got[0], past[0]) {
		t.Errorf("want the same past under a new system prompt:\n%s\n%s", got[:4], past)
	}
	wantEqual(t, "calls that ran", len(all[event.ToolStarted](s)), 1)
}

func TestSearchPagesThroughALongLog(t *testing.T) {
	s := newStack(t).up()
	id := s.session(event.Full)
	talk(s, id, "请帮我把木鱼的声音调小一点")
	hit := hits(s, "声音")[0]
	wantEqual(t, "hit", fmt.Sprint(hit.Session, hit.Title, hit.Before, "|", hit.Match), id+"请帮我把木鱼的声音调小一点请帮我把木鱼的|声音")

	var batch []event.Event
	for i := range 35_000 { // more than a shard of the index
		text := map[bool]string{true: "needle 木，鱼", false: "木，鱼"}[i%5000 == 4999]
		batch = append(batch, event.New(event.NewID(), "other", event.MessageEdited{Body: event.Text{Text: fmt.Sprint(text, " ", i)}}))
	}
	_, err := eventlog.Append(s.ctx(), s.conn(), batch...)
	s.must(err)
	needles := func() (found string) {
		for req := (api.FindRequest{Query: "NEEDLE", Limit: 2}); req.Next != 0 || found == ""; {
			page := do(s, api.SearchSessions, req)
			for _, hit := range page.Hits {
				found += strings.Fields(hit.After)[1] + " "
			}
			req.Next = page.Next
		}
		return found
	}
	const want = "34999 29999 24999 19999 14999 9999 4999 "
	wantEqual(t, "needles", needles(), want)
	s.must(os.WriteFile(s.home.Path("projections", "search", "1.db"), []byte("damaged"), 0o600))
	wantEqual(t, "needles after damage", needles(), want)
	if page := do(s, api.SearchSessions, api.FindRequest{Query: "木鱼"}); len(page.Hits) > 0 || page.Next == 0 {
		t.Errorf("want a pause among the near misses: %+v", page)
	}
	wantText(t, s.ok("sessions", "search", "木鱼", "--session", id), "请帮我把木鱼")
}
