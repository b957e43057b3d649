package supervisor

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// Every client of a stack shares one file lock, which the kernel takes back
// however the client ends. An on-demand stack stops when it can have that lock
// to itself, and keeps it while it stops, so a new client waits and then starts
// a new stack.

const readyLine = "ready"

func clientsLock(dir home.Dir) *flock.Flock { return flock.New(dir.Path("run", "clients.lock")) }

// Join keeps the home's stack running until leave is called. If there is none,
// it calls start, which returns once a new one is ready.
func Join(dir home.Dir, start func() error) (leave func(), err error) {
	clients, starting := clientsLock(dir), flock.New(dir.Path("run", "starting.lock"))
	defer starting.Close()
	if err := errors.Join(clients.RLock(), starting.Lock()); err != nil {
		return nil, errors.Join(home.Unwritable(err), clients.Close())
	}
	if !Running(dir) {
		if err := start(); err != nil {
			return nil, errors.Join(err, clients.Close())
		}
	}
	return func() {
		_ = clients.Close()
		awaitEnd(dir)
	}, nil
}

// awaitEnd lets the last client of an on-demand stack outlast it, so that nothing is left behind.
func awaitEnd(dir home.Dir) {
	clients := clientsLock(dir)
	for deadline := time.Now().Add(3 * stopWait); dir.Locked(Name) && !dir.Locked(home.Permanent) && time.Now().Before(deadline); {
		alone, _ := clients.TryLock()
		if !alone {
			if shared, _ := clients.TryRLock(); shared {
				deadline = time.Time{} // other clients remain
			}
		}
		_ = clients.Close()
		time.Sleep(time.Millisecond)
	}
}

// StartOnDemand starts a stack on free ports, in the background.
func StartOnDemand() error {
	cmd, err := self(context.Background(), Name)
	if err != nil {
		return err
	}
	cmd.Env = os.Environ()
	for _, name := range Services() {
		cmd.Env = append(cmd.Env, config.PortVariable(name)+"=0")
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	report := bufio.NewReader(stdout)
	first, _ := report.ReadString('\n')
	if strings.TrimSpace(first) == readyLine {
		return cmd.Process.Release()
	}
	rest, _ := io.ReadAll(report)
	ended := cmd.Wait()
	return errors.New(cmp.Or(strings.TrimSpace(first+string(rest)), fmt.Sprintf("Muyu did not start: %v", ended)))
}

// RunOnDemand is the process that StartOnDemand starts. It reports on its standard output.
func RunOnDemand(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			fmt.Println(err)
		}
	}()
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clients := clientsLock(cfg.Home)
	defer runtime.KeepAlive(clients)
	go func() { // waiting for a file lock cannot be cancelled, so this ends with the process
		_ = clients.Lock()
		cancel()
	}()
	return Run(ctx, cfg, io.Discard, func() { fmt.Println(readyLine) })
}
