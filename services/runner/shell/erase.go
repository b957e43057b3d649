package shell

import (
	"context"
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
)

// erase kills a deleted session's jobs, and forgets its commands with their output.
func (s *Shell) erase(ctx context.Context, ref api.SessionRef) (api.None, error) {
	other := func(c *command) bool { return c.call.Session != ref.Session }
	doomed := slices.DeleteFunc(s.jobs.all(), other)
	for _, c := range doomed {
		if !closed(c.ended) {
			c.kill(event.JobKilled)
		}
	}
	for _, c := range doomed {
		await(ctx, c.ended, keeper.KillLimit+strayLimit)
	}
	s.jobs.mu.Lock()
	defer s.jobs.mu.Unlock()
	for _, c := range doomed {
		if j := c.state(); j.Origin != "" && j.Ended.After(s.jobs.forgotten) {
			s.jobs.forgotten = j.Ended
		}
	}
	s.jobs.commands = slices.DeleteFunc(s.jobs.commands, func(c *command) bool { return !other(c) })
	return api.None{}, nil
}
