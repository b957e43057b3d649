//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"

	"github.com/muyu-harness/muyu/shared/home"
)

// offerStacks answers each SIGUSR1 by writing what the goroutines are doing to
// run/PID.stacks in the home. It needs no bus, so it works when that hangs.
func offerStacks() {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGUSR1)
	go func() { // it ends with the process
		for range asked {
			if err := writeStacks(); err != nil {
				fmt.Fprintln(os.Stderr, "muyu: stacks not written:", err)
			}
		}
	}()
}

func writeStacks() error {
	dir, err := home.Open()
	if err != nil {
		return err
	}
	var stacks bytes.Buffer
	if err := pprof.Lookup("goroutine").WriteTo(&stacks, 1); err != nil {
		return err
	}
	return os.WriteFile(dir.Path("run", fmt.Sprint(os.Getpid(), ".stacks")), stacks.Bytes(), 0o600)
}
