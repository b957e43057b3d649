package e2e

import "testing"

func TestOutputThatCannotBeWrittenIsAFailure(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("echo x > x"))
	for _, args := range [][]string{{"run", "--mode", "full", "go"}, {"diff"}} {
		cmd := s.command()
		cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `exec "$0" "$@" > /dev/full`, cmd.Path}, args...)
		r := s.launch(cmd).wait()
		wantEqual(t, "exit", r.code, 1)
		wantText(t, r.stderr, "no space left on device")
	}
}
