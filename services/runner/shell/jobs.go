package shell

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/runner/disk"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/live"
	"github.com/muyu-harness/muyu/shared/sandbox"
)

const (
	// maxJobs is how many running jobs a session may have and still ask for another. At twice as many it may run no command, since any may leave one.
	maxJobs = 32
	// Commands that have ended are remembered within both of these limits.
	endedKept, endedMemory = 100, 4 << 20
)

// jobs holds the commands that the job tool can reach: the jobs, and those whose output was cut.
type jobs struct {
	mu        sync.Mutex
	commands  []*command
	forgotten time.Time // the last end of a job that is no longer in commands
}

func (l *jobs) all() []*command {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.commands)
}

// add remembers c, and forgets the commands that ended longest ago if there are too many.
func (l *jobs) add(c *command) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.commands = append(l.commands, c)
	ended := slices.DeleteFunc(slices.Clone(l.commands), func(c *command) bool { return !closed(c.ended) })
	slices.SortFunc(ended, func(a, b *command) int { return b.state().Ended.Compare(a.state().Ended) })
	memory := 0
	for i, old := range ended {
		j := old.state()
		if memory += old.out.memory() + len(j.Command); i < endedKept && memory <= endedMemory {
			continue
		}
		l.commands = slices.DeleteFunc(l.commands, func(c *command) bool { return c == old })
		if j.Origin != "" && j.Ended.After(l.forgotten) {
			l.forgotten = j.Ended
		}
	}
}

// find returns a command that the call may reach: a person any, and a model its session's.
func (l *jobs) find(call api.Call, id string) *command {
	for _, c := range l.all() {
		if c.state().Job == id && (call.ByUser || c.call.Session == call.Session) {
			return c
		}
	}
	return nil
}

func (l *jobs) list(q api.JobQuery) []api.Job {
	list := []api.Job{}
	for _, c := range l.all() {
		if j := c.state(); j.Origin != "" && (q.All || j.Outcome == "") && (q.Session == "" || q.Session == j.Session) {
			list = append(list, j)
		}
	}
	return list
}

// JobsRanSince reports whether a job has been alive in, above or below the folder since t.
func (s *Shell) JobsRanSince(folder string, t time.Time) bool {
	if slices.ContainsFunc(s.jobs.list(api.JobQuery{All: true}), func(j api.Job) bool {
		return (j.Outcome == "" || !j.Ended.Before(t)) && (disk.Within(j.Cwd, folder) || disk.Within(folder, j.Cwd))
	}) {
		return true
	}
	s.jobs.mu.Lock()
	defer s.jobs.mu.Unlock()
	return s.jobs.forgotten.After(t)
}

// JobOf returns a channel that is closed when the job that a call left has ended, or nil if it left none.
func (s *Shell) JobOf(call string) <-chan struct{} {
	for _, c := range s.jobs.all() {
		if c.call.Call == call && c.state().Origin != "" {
			return c.ended
		}
	}
	return nil
}

// promote makes a command a job, and returns once that is in the log or ctx ends.
func (s *Shell) promote(ctx context.Context, c *command, origin event.JobOrigin, git sandbox.GitGuard) {
	c.mu.Lock()
	c.job.Origin = origin
	if !closed(c.ended) {
		c.stream.Close()
		c.stream = s.live.Open(c.call.Session, c.job.Job, live.Output)
		if p := c.out.read(max(0, c.streamed-shownTail), shownTail); p.from < c.streamed {
			_, _ = c.stream.Write(p.text[:min(p.to, c.streamed)-p.from]) // it never fails
		}
	}
	c.mu.Unlock()
	s.jobs.add(c)
	stored := make(chan struct{})
	s.running.Go(func() { s.chronicle(c, git, stored) })
	select {
	case <-stored:
	case <-ctx.Done():
	}
}
