package e2e

import (
	"fmt"
	"testing"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestOnlyTheLastCutOutputsCanBeRead(t *testing.T) {
	s := newStack(t).capped()
	var jobs []string
	for range 101 {
		jobs = append(jobs, s.sh("printf %020481d 0").Job)
	}
	s.use(event.OK, "job", object{"session_id": jobs[1], "action": "read", "offset": 0})
	wantText(t, s.use(event.Failed, "job", object{"session_id": jobs[0], "action": "read"}), jobs[0])
}

func TestEndedJobsAreKeptWithinTheirMemory(t *testing.T) {
	s := newStack(t).capped()
	for range 6 {
		s.shell(object{"command": "until [ -e go ]; do sleep 0.02; done; seq 300000", "background": true})
	}
	s.write("go", "")
	var last event.Event
	for range 6 {
		var end *event.JobFinished
		last, end = await[event.JobFinished](s, "", last.Seq)
		wantEqual(t, "the output in the log", fmt.Sprint(len(end.Body.Output), end.Body.Output[12<<10-8:]), "12288\n300000\n")
	}
	s.shell(object{"command": "sleep 600", "background": true})
	wantEqual(t, "that job, and those with over 1 MiB each", len(do(s, api.ListJobs, api.JobQuery{All: true}).Jobs), 1+3)
}
