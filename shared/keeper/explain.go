package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// ExplainStart names what a command lacked to start. The system blames the program, whichever file it was.
func ExplainStart(cmd *exec.Cmd, cause error) error {
	if failed, ok := errors.AsType[*os.PathError](cause); !ok || failed.Path != cmd.Path || !os.IsNotExist(failed) {
		return cause
	}
	if _, err := os.Stat(cmd.Dir); cmd.Dir != "" && err != nil {
		return fmt.Errorf("the folder %s does not exist", cmd.Dir)
	}
	if _, err := os.Stat(cmd.Path); err == nil {
		return fmt.Errorf("the interpreter in the #! line of %s is missing, or that line ends in CRLF", cmd.Path)
	}
	return cause
}
