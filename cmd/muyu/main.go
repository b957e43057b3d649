// Command muyu is the whole of Muyu: the command line, the supervisor, and each of the six services.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
)

// exitCode is an error that has been reported already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

const exitInterrupted exitCode = 130

func main() {
	role := roleOf(os.Args[1:])
	useCores(role.cores)
	paceHeap(role.lasting)
	if !role.homeless {
		offerStacks()
	}
	err := role.run()
	code, reported := errors.AsType[exitCode](err)
	switch {
	case err == nil:
	case reported:
		os.Exit(int(code))
	default:
		fmt.Fprintln(os.Stderr, "muyu:", terminal.Text(err.Error()))
		os.Exit(1)
	}
}

// interruptible ends, with exitInterrupted as its cause, at the first signal. A second one kills the process.
func interruptible() context.Context {
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancelCause(context.Background())
	context.AfterFunc(signalled, func() {
		stop()
		cancel(exitInterrupted)
	})
	return ctx
}
