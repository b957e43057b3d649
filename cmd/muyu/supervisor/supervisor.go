// Package supervisor runs the six services as child processes, and restarts any that dies.
package supervisor

import (
	"context"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// Name is the supervisor's own lock in the home.
const Name = "supervisor"

// stopOrder lets nothing new start, then lets the workers store their results, and ends the bus last.
func stopOrder() [][]string {
	return [][]string{{"agent", "adapter", "ui"}, {"runner", "tools"}, {"bus"}}
}

// Services lists the six, in the order in which they start.
func Services() []string {
	names := slices.Concat(stopOrder()...)
	slices.Reverse(names)
	return names
}

// Running reports whether a stack is running or starting in the home. Services
// whose supervisor has died do not count: they are on their way out.
func Running(dir home.Dir) bool {
	if dir.Locked(Name) {
		return true
	}
	bus, ok := dir.Lookup("bus")
	return ok && bus.Run == ""
}

// Run starts the stack, calls ready once all of it serves, and stops it when
// ctx ends. A service that fails before then fails the whole, with its own words.
func Run(ctx context.Context, cfg config.Config, notices io.Writer, ready func()) error {
	release, err := cfg.Home.Lock(ctx, Name, time.Second)
	if err != nil {
		return err
	}
	defer release()
	logFile, err := os.OpenFile(cfg.Home.Path("muyu.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return home.Unwritable(err)
	}
	defer logFile.Close()
	log := slog.New(slog.NewTextHandler(io.MultiWriter(logFile, notices), nil))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		keepShort(ctx, logFile.Name(), log)
		return nil
	})
	children := map[string]*child{}
	for _, name := range Services() {
		c := newChild(name, cfg, logFile, log)
		children[name] = c
		group.Go(c.keep)
	}
	if !slices.ContainsFunc(Services(), func(name string) bool { return !children[name].awaitReady(ctx) }) {
		ready()
	}
	<-ctx.Done()
	for _, names := range stopOrder() {
		for _, name := range names {
			children[name].stop()
		}
		for _, name := range names {
			<-children[name].ended
		}
	}
	return group.Wait()
}
