package shell

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/live"
)

// strayLimit is how long output is awaited once a command's processes are all
// gone. Only a stranger that was handed the pipe, such as an ssh master, holds it longer.
const strayLimit = time.Second

// command is one run of the shell, from its call until its last process ends.
type command struct {
	call    api.Call
	setting setting
	proc    *keeper.Process
	out     output
	sieves  sieves
	ended   chan struct{} // all its processes are gone, and all their output is read
	writing sync.Mutex

	mu       sync.Mutex
	job      api.Job // its Origin is empty unless it became one
	stream   *live.Stream
	streamed int64 // the output that has been written to a stream
	killedAs event.JobOutcome
	cursors  map[string]int64 // how far each session has read
	watchers int              // calls of its own session that would see it end
	told     bool             // one of them did
}

// start runs a script. With a timeout, all that it starts is killed after so long.
func (s *Shell) start(call api.Call, script string, spec keeper.Spec, timeout time.Duration) (*command, error) {
	proc, in, err := s.open(spec)
	if err != nil {
		return nil, err
	}
	c := &command{
		call: call, setting: in, proc: proc, ended: make(chan struct{}), cursors: map[string]int64{},
		job:    api.Job{Job: "j" + strings.ToLower(rand.Text()[:7]), Session: call.Session, Command: script, Cwd: call.Cwd, Started: time.Now().UTC()},
		stream: s.live.Open(call.Session, call.Call, live.Output),
	}
	drained := make(chan struct{})
	s.running.Go(func() {
		defer close(drained)
		c.pump(s.decoded(proc.Output), s.watchedPatterns)
	})
	s.running.Go(func() {
		if timeout > 0 {
			defer time.AfterFunc(timeout, func() { c.kill(event.JobTimedOut) }).Stop()
		}
		_, _ = io.WriteString(proc.Script, script+"\x00") // a shell that is dead says so by its exit
		_ = proc.Script.Close()
		<-proc.Gone()
		<-proc.Exited()
		await(context.Background(), drained, strayLimit)
		proc.Close()
		<-drained
		c.end()
	})
	return c, nil
}

func (c *command) pump(r io.Reader, watched func() []string) {
	for {
		c.siftDoomed(watched)
		fresh, err := c.out.fill(r)
		c.mu.Lock()
		if len(fresh) > 0 {
			_, _ = c.stream.Write(fresh) // it never fails
		}
		c.streamed += int64(len(fresh))
		c.mu.Unlock()
		if err != nil {
			return
		}
		// A program that asks its terminal where the cursor is, as PowerShell does, hangs without an answer.
		if c.setting.TTY && bytes.Contains(fresh, []byte("\x1b[6n")) {
			_, _ = c.proc.Input.WriteString("\x1b[1;1R") // it may have gone
		}
	}
}

func (c *command) end() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stream.Close()
	c.job.Ended, c.job.Outcome, c.told = time.Now().UTC(), c.killedAs, c.watchers > 0
	switch code := c.proc.Code(); {
	case c.killedAs != "":
	case c.proc.Lost():
		c.job.Outcome = event.JobLost
	case c.job.Origin == event.JobAdopted: // the shell's code was the call's
		c.job.Outcome = event.JobExited
	default:
		c.job.Outcome, c.job.Exit = event.JobExited, &code
	}
	close(c.ended)
}

// kill ends the command for a reason. The first reason counts.
func (c *command) kill(as event.JobOutcome) {
	c.mu.Lock()
	if c.killedAs == "" && !closed(c.proc.Gone()) {
		c.killedAs = as
	}
	c.mu.Unlock()
	c.proc.Kill()
}

// dying reports whether the command has been killed.
func (c *command) dying() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.killedAs != ""
}

// state is the command as it stands.
func (c *command) state() api.Job {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.job
}

// unread returns the output that a session has not been shown yet.
func (c *command) unread(session string) excerpt {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.out.since(c.cursors[session], c.job.Job)
	c.cursors[session] = e.next
	return e
}

// hint explains a failure that looks like the sandbox's doing.
func (c *command) hint(exit *int, output string) string {
	if c.setting.Sandbox == nil || exit == nil || *exit == 0 {
		return ""
	}
	return c.setting.Sandbox.Explain(output)
}

// status says in a few words how a command stands.
func status(j api.Job) string {
	switch {
	case j.Exit != nil:
		return fmt.Sprintf("exited with code %d", *j.Exit)
	case j.Outcome == event.JobExited:
		return "has ended"
	case j.Outcome == event.JobKilled:
		return "was killed"
	case j.Outcome == event.JobTimedOut:
		return "reached its timeout_s and was killed"
	case j.Outcome == event.JobStopped:
		return "was killed because Muyu stopped"
	case j.Outcome == event.JobLost:
		return "was lost because the process that supervised it was killed"
	}
	return "is running"
}

// await reports whether done is closed before the time is up or ctx ends.
func await(ctx context.Context, done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return closed(done)
}

func closed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
