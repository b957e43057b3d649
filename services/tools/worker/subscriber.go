package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/tools/source"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/subscriber"
)

const resubscribe = 5 * time.Second

// Subscribe runs one of a plugin's subscribers until stop is called or ctx ends.
// It returns once a new one has its position, so that it misses nothing from then on.
func Subscribe(ctx context.Context, cfg config.Config, conn *api.Conn, p plugin.Installed, name string, at source.Place) (stop func()) {
	declared, expand := p.Subscribers[name], plugin.Expander{Own: at.Variables}
	command := expand.Command(declared.Args(), at.Dir, at.Env, declared.Env)
	placed, place := context.WithCancel(ctx)
	s := subscriber.Subscription{
		Name: p.SubscriberName(name), Type: declared.Types, Started: func(int64) { place() },
		Handle: func(ctx context.Context, r eventlog.Record) error {
			err := expand.Err
			if err == nil {
				err = deliver(ctx, at, command, r, time.Duration(cfg.MCP.CallTimeout)*time.Second)
			}
			if err != nil {
				return fmt.Errorf("event %d: %s", r.Seq(), source.Redact(err, expand.Secrets))
			}
			return nil
		},
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for ctx.Err() == nil {
			err := subscriber.Run(ctx, conn, cfg.Home, s)
			if place(); ctx.Err() == nil {
				cfg.Log.Warn("subscriber failed", "subscriber", s.Name, "error", err)
				_ = api.Sleep(ctx, resubscribe)
			}
		}
	})
	<-placed.Done()
	return func() {
		cancel()
		running.Wait()
	}
}

func deliver(ctx context.Context, at source.Place, command plugin.Command, r eventlog.Record, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	child, err := source.Spawn(at.Pool, command)
	if err != nil {
		return err
	}
	var pipes sync.WaitGroup
	defer pipes.Wait()
	pipes.Go(func() { // it need not read its input
		_, _ = child.Input.Write(append(slices.Clip(r), '\n'))
		_ = child.Input.Close()
	})
	pipes.Go(func() { _, _ = io.Copy(io.Discard, child.Output) })
	select {
	case <-child.Exited():
		if child.Code() != 0 {
			err = errors.New("it failed")
		}
	case <-ctx.Done():
		child.Kill()
		err = fmt.Errorf("it did not finish within %s", timeout)
	}
	return child.Stop(err)
}
