package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// allowMore caps a process's memory, as `ulimit -d` does, at so many bytes over what it has.
func allowMore(s *stack, pid int, bytes uint64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	s.must(err)
	_, data, _ := strings.Cut(string(status), "VmData:")
	var kibibytes uint64
	_, err = fmt.Sscan(data, &kibibytes)
	s.must(err)
	s.must(unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: kibibytes<<10 + bytes, Max: kibibytes<<10 + bytes}, nil))
}

func TestASessionsJobsAreCapped(t *testing.T) {
	s := newStack(t).up()
	allowMore(s, s.service("runner").PID, 600<<20)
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
