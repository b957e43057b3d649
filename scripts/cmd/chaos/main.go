//go:build linux

// Command chaos has many sessions work on the real binary while it kills the
// stack's processes, and then checks each of Muyu's guarantees. With -soak it
// kills nothing, and watches for leaks. The method is in docs/faults.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

func main() {
	log.SetFlags(0)
	var o options
	flag.StringVar(&o.muyu, "muyu", "bin/muyu", "the binary to try")
	flag.Uint64Var(&o.seed, "seed", 0, "decides the work and the faults (default: a new one)")
	flag.IntVar(&o.kills, "kills", 500, "how many times to send SIGKILL; 0 is a run with no faults")
	flag.StringVar(&o.only, "only", "", "kill only this target, as the report names it")
	flag.DurationVar(&o.soak, "soak", 0, "kill nothing, and watch for leaks for this long, such as 30m")
	flag.Parse()
	o.seed = cmp.Or(o.seed, rand.Uint64N(1e6)+1)
	if err := run(o); err != nil {
		log.Fatal(err)
	}
}

func run(o options) (err error) {
	if o.soak != 0 && o.soak < shortestSoak {
		return fmt.Errorf("-soak must be at least %v, or it would only see the stack warm up", shortestSoak)
	}
	if _, known := targetNamed(o.only); !known && o.only != "" {
		return fmt.Errorf("-only %q names no target; see docs/faults.md", o.only)
	}
	if o.soak > 0 {
		o.kills = 0
	}
	if o.muyu, err = filepath.Abs(o.muyu); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "muyu-chaos-")
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	t, err := newTrial(o, dir)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	defer t.close()
	log.Printf("Seed %d, in %s.", o.seed, dir)
	start := time.Now()
	if err = t.run(ctx); err == nil {
		err = t.checkAll(ctx)
	}
	if ctx.Err() != nil {
		t.killAll()
		return errors.Join(context.Cause(ctx), os.RemoveAll(dir))
	}
	if held := t.report(os.Stdout, time.Since(start), err); !held {
		return fmt.Errorf("the home, its muyu.log and the workspaces are kept in %s", dir)
	}
	return os.RemoveAll(dir)
}
