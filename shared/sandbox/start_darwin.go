package sandbox

import (
	"bytes"
	"fmt"
	"os/exec"
	"slices"
	"sync"
)

const seatbeltProgram = "/usr/bin/sandbox-exec"

// seatbeltWorks tries the profile, which fails on a system that does not know one of its words, and inside another sandbox.
var seatbeltWorks = sync.OnceValue(func() error {
	args := append(Policy{}.seatbeltArgs([]string{"/nonexistent"}), "/usr/bin/true")
	if output, err := exec.Command(seatbeltProgram, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("the system's sandbox cannot be used: %w: %s", err, bytes.TrimSpace(output))
	}
	return nil
})

func (Policy) supported() error { return seatbeltWorks() }

func (Policy) gaps() []string { return nil }

// Confiner starts confined commands.
type Confiner struct{}

func (*Confiner) start(p Policy, cmd *exec.Cmd, env []string) error {
	writable, err := p.ready(env)
	if err != nil {
		return cannotConfine(err)
	}
	cmd.Args = slices.Concat([]string{seatbeltProgram}, p.seatbeltArgs(writable), []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = seatbeltProgram
	return cmd.Start()
}
