package e2e

import "testing"

func TestRunFailsIfItsAnswerCannotBeWritten(t *testing.T) {
	s := newStack(t)
	cmd := s.command("run", "go")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `exec "$0" "$@" > /dev/full`, cmd.Path}, cmd.Args[1:]...)
	r := s.launch(cmd).wait()
	wantEqual(t, "exit", r.code, 1)
	wantText(t, r.stderr, "no space left on device", "muyu sessions export")
}
