//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestSIGUSR1WritesTheStacksEvenWithTheBusFrozen(t *testing.T) {
	s := newStack(t).up()
	agent, bus := s.service("agent").PID, s.service("bus").PID
	s.must(syscall.Kill(bus, syscall.SIGSTOP))
	defer func() { s.must(syscall.Kill(bus, syscall.SIGCONT)) }()
	s.must(syscall.Kill(agent, syscall.SIGUSR1))
	eventually(t, "the agent has written its stacks", func() bool {
		stacks, _ := os.ReadFile(s.home.Path("run", fmt.Sprint(agent, ".stacks")))
		return strings.Contains(string(stacks), "services/agent.Run")
	})
	wantEqual(t, "the agent's pid", s.service("agent").PID, agent)
}
