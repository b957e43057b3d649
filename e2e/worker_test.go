package e2e

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

func TestUsersWorkersShareCallsAndRunEachOnce(t *testing.T) {
	s := newStack(t).up()
	var ran atomic.Int64
	shout := tool.New("shout", "Shouts.", event.Read, func(_ context.Context, _ api.Call, args struct {
		Text string `json:"text"`
	}) tool.Result {
		ran.Add(1)
		return tool.Result{Output: strings.ToUpper(args.Text)}
	})
	for _, name := range []string{"one", "two"} {
		conn := s.connect(api.Worker)
		ctx, cancel := context.WithCancel(context.Background())
		served := make(chan error)
		go func() {
			served <- tool.Serve(ctx, conn, slog.Default(), api.Announcement{Worker: name}, []tool.Tool{shout})
		}()
		t.Cleanup(func() {
			cancel()
			s.must(<-served)
		})
	}
	s.kill("agent") // its successor learns of the workers by the roll call
	eventually(t, "the tool is offered", func() bool { return strings.Contains(s.ok("tool"), `"shout"`) })

	long := strings.Repeat("a", 700_000) // more than one frame, each way
	first := calls("shout", object{"text": long})
	for range 9 {
		first.calls = append(first.calls, call{"shout", object{"text": "hi"}})
	}
	s.model.play(first)
	s.ok("run", "go")
	wantEqual(t, "calls run", ran.Load(), 10)
	wantEqual(t, "results", strings.Join(s.model.lastRequest().texts("tool"), "") == strings.ToUpper(long)+strings.Repeat("HI", 9), true)

	worker := s.connect(api.Worker)
	done := all[event.ToolStarted](s)[0]
	session := s.events()[0].Session
	claim, err := api.ClaimCall.Call(s.ctx(), worker, api.Claim{Session: session, ToolStarted: *done})
	s.must(err)
	wantEqual(t, "a finished call is granted again", claim.Granted, false)
	_, err = api.FinishCall.Call(s.ctx(), worker, api.Finish{Session: session, ToolFinished: event.ToolFinished{Call: "other", Incarnation: "x", Outcome: event.OK}})
	wantEqual(t, "a result without a claim is a conflict", api.Is(err, api.Conflict), true)
	_, err = api.AnnounceWorker.Call(s.ctx(), worker, api.Announcement{Worker: "three", Tools: []event.ToolSpec{{Name: "shell", Effect: event.Read, Schema: asJSON("{}")}}})
	wantEqual(t, "a built-in tool's name is a conflict", api.Is(err, api.Conflict), true)
}
