//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http/httptest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type options struct {
	muyu  string
	seed  uint64
	kills int
	only  string // the one target to kill
	soak  time.Duration
}

// pace is how hard the clients work.
type pace struct {
	users        int
	rest         time.Duration // of a user, between rounds
	chores       time.Duration // between two appends; the other chores take multiples
	firingPeriod int           // in seconds
}

func (o options) pace() pace {
	if o.soak > 0 {
		return pace{users: 3, rest: 4 * time.Second, chores: 100 * time.Millisecond, firingPeriod: 20}
	}
	return pace{users: 8, rest: 200 * time.Millisecond, chores: 20 * time.Millisecond, firingPeriod: 3}
}

// trial is one run: a stack, its clients, and what they found.
type trial struct {
	client
	*record
	options

	model      *httptest.Server
	users      []*user
	follow, on *child
	cues       chan string // the types of events as they happen, for whoever is waiting
	seen       int64       // the seq that all subscribers reached
	samples    map[string][]usage
}

func newTrial(o options, dir string) (t *trial, err error) {
	t = &trial{record: newRecord(), options: o, cues: make(chan string)}
	t.model = httptest.NewServer(&model{record: t.record})
	if t.stack, err = newStack(o.muyu, dir, t.model.URL+"/v1"); err != nil {
		t.model.Close()
	}
	return t, err
}

func (t *trial) close() {
	t.killAll()
	t.model.Close()
}

// run leaves a stopped stack for check. If it fails, each process has written down its goroutines.
func (t *trial) run(ctx context.Context) error {
	if err := t.connect(ctx); err != nil {
		return err
	}
	defer t.conn.Close()
	if err := errors.Join(t.automate(ctx, t.pace().firingPeriod), t.startFollow(ctx), t.startOn(ctx)); err != nil {
		return err
	}
	group, busy := errgroup.WithContext(ctx)
	serving, dismiss := context.WithCancel(busy)
	group.Go(func() error { return t.watch(serving) })
	group.Go(func() error { return continues.breaks(every(busy, serving.Done(), 5*t.pace().chores, t.approve)) })
	group.Go(func() error {
		defer dismiss()
		if err := t.work(busy); err != nil {
			return err
		}
		if err := t.continueAll(busy); err != nil {
			return continues.breaks(err)
		}
		return errors.Join(replays.breaks(t.browse(busy)), t.awaitSubscribers(busy))
	})
	if err := group.Wait(); err != nil {
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		for _, p := range t.find(func(p process) bool { return t.role(p) != "" && t.role(p) != "keeper" }) {
			_, _ = t.stacks(ctx, p) // err says more than that one of them did not answer
		}
		return err
	}
	return noneLeft.breaks(errors.Join(t.interrupt(ctx, t.follow), t.interrupt(ctx, t.on), t.interrupt(ctx, t.supervisor)))
}

// connect starts the stack, and gives half of the users NATS and the others HTTP.
func (t *trial) connect(ctx context.Context) error {
	if err := t.up(ctx); err != nil {
		return err
	}
	secret, err := t.home.Secret()
	if err != nil {
		return err
	}
	cfg := config.Default(t.home)
	cfg.Log, t.token = slog.New(slog.DiscardHandler), secret.Token(api.Owner)
	if t.conn, err = cfg.Connect(ctx, api.Owner); err != nil {
		return err
	}
	for i := range t.pace().users {
		t.users = append(t.users, &user{
			client: []client{t.client, t.overHTTP()}[i%2], record: t.record, name: fmt.Sprint("user", i),
			random: rand.New(rand.NewPCG(t.seed, uint64(i+1))), rest: t.pace().rest,
		})
	}
	return nil
}

// work keeps the users and the chores going until press returns.
func (t *trial) work(ctx context.Context) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	group, ctx := errgroup.WithContext(ctx)
	enough := make(chan struct{})
	for _, u := range t.users {
		group.Go(func() error { return u.work(ctx, enough) })
	}
	group.Go(func() error { return nothingLost.breaks(every(ctx, enough, t.pace().chores, t.appendNotice)) })
	group.Go(func() error { return replays.breaks(every(ctx, enough, 100*t.pace().chores, t.browse)) })
	group.Go(func() error { return subscribed.breaks(every(ctx, enough, 20*t.pace().chores, t.visit)) })
	group.Go(func() error {
		if err := t.press(ctx); err != nil {
			return err
		}
		close(enough)
		time.AfterFunc(t.patience, func() { giveUp(errors.New("it did not finish after the last strike")) })
		return nil
	})
	return group.Wait()
}

// press is what decides how long the work lasts.
func (t *trial) press(ctx context.Context) error {
	switch {
	case t.soak > 0:
		return t.sampleAll(ctx)
	case t.kills > 0:
		return t.strikeAll(ctx)
	}
	return allKindsSeen.breaks(t.await(ctx, func() error {
		if missing := t.missingWork(); len(missing) > 0 {
			return fmt.Errorf("none of: %q", missing)
		}
		return nil
	}))
}

// continueAll has each session that is left finish what it has, and then answer one more message.
func (t *trial) continueAll(ctx context.Context) error {
	if err := t.pauseAutomation(ctx); err != nil {
		return err
	}
	list, err := call(ctx, t.client, api.ListSessions, api.ListRequest{Limit: math.MaxInt32})
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(16)
	for _, s := range list.Sessions {
		group.Go(func() error {
			ctx, cancel := context.WithTimeoutCause(ctx, t.patience, fmt.Errorf("session %s is stuck", s.Session))
			defer cancel()
			u := &user{client: t.client, record: t.record, name: "last", session: s.Session}
			if err := u.settle(ctx); err != nil || s.Manual {
				return err
			}
			if err := u.say(ctx, plan(), api.InTurn); err != nil {
				return err
			}
			t.count("sessions continued at the end")
			return u.settle(ctx)
		})
	}
	return group.Wait()
}
