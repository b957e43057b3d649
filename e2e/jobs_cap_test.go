//go:build unix

package e2e

import (
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestASessionsJobsAreCapped(t *testing.T) {
	s := newStack(t).up()
	session := s.session(event.Full)
	request := func(tool string, args object) api.RunRequest {
		return api.RunRequest{Session: session, Tool: tool, Args: event.JSON(args)}
	}
	shell := func(args object) string { return do(s, api.RunTool, request("shell", args)).Output }
	asked, left := object{"command": "sleep 600", "background": true}, object{"command": "sleep 600 &"}
	for range 32 {
		wantText(t, shell(asked), "started as job")
	}
	wantText(t, shell(asked), "already has 32 running jobs")
	var leaving errgroup.Group // each call waits a moment for what it left
	conn, ctx := s.conn(), s.ctx()
	for range 32 {
		leaving.Go(func() error {
			_, err := api.RunTool.Call(ctx, conn, request("shell", left))
			return err
		})
	}
	s.must(leaving.Wait())
	wantText(t, shell(object{"command": "echo x > ran"}), "already has 64 running jobs")
	wantEqual(t, "the refused command's work", s.read("ran"), "")
	s.step("true") // in another session

	job := do(s, api.ListJobs, api.JobQuery{Session: session}).Jobs[0].Job
	do(s, api.RunTool, request("job", object{"session_id": job, "action": "kill"}))
	wantText(t, shell(object{"command": "echo room"}), "room")
}
