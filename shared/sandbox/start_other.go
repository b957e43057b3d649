//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"os/exec"
	"runtime"
)

func (Policy) supported() error {
	return errors.New("there is no sandbox for commands on " + runtime.GOOS)
}

func (Policy) gaps() []string { return nil }

// Confiner has no means here.
type Confiner struct{}

func (*Confiner) start(p Policy, _ *exec.Cmd, env []string) error {
	_, err := p.ready(env)
	return cannotConfine(err)
}
