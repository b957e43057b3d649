//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"syscall"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// A calm comes after so many strikes. In it, all must go on with no help from a further restart.
const calmEvery = 20

// target is what one SIGKILL or SIGSTOP is aimed at: all processes of some roles.
type target struct {
	name  string
	roles []string
}

func targets() (all []target) {
	for _, role := range append(services(), "keeper", "supervisor", "on", "run") {
		all = append(all, target{role, []string{role}})
	}
	return append(all,
		target{"runner and keepers", []string{"runner", "keeper"}},
		target{"whole stack", append(services(), "supervisor", "keeper")})
}

func targetNamed(name string) (target, bool) {
	for _, t := range targets() {
		if t.name == name {
			return t, true
		}
	}
	return target{}, false
}

// striker deals the faults.
type striker struct {
	*trial
	random   *rand.Rand
	deck     []target // so that each target has its turn, and the services three
	kills    int
	terminal *child // `muyu run`
}

// strikeAll goes on a little past the kills that were asked for, if some kind of work has yet to occur.
func (t *trial) strikeAll(ctx context.Context) error {
	s := striker{trial: t, random: rand.New(rand.NewPCG(t.seed, 0))}
	for n := 1; s.kills < t.kills || s.kills < t.kills+100 && len(t.missingWork()) > 0; n++ {
		if err := s.nextRun(ctx); err != nil {
			return continues.breaks(err)
		}
		if err := s.strike(ctx); err != nil {
			return err
		}
		if n%calmEvery == 0 {
			if err := errors.Join(t.calm(ctx), s.endRun(ctx)); err != nil {
				return continues.breaks(err)
			}
			log.Printf("%d kills, %d events", s.kills, t.counted("events"))
		}
	}
	return continues.breaks(s.endRun(ctx))
}

func (s *striker) draw() target {
	if only, ok := targetNamed(s.only); ok {
		return only
	}
	if len(s.deck) == 0 {
		all := targets()
		s.deck = slices.Concat(all, all[:len(services())], all[:len(services())])
		s.random.Shuffle(len(s.deck), func(i, j int) { s.deck[i], s.deck[j] = s.deck[j], s.deck[i] })
	}
	drawn := s.deck[0]
	s.deck = s.deck[1:]
	return drawn
}

func (s *striker) upTo(d time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(d)))
}

// strike kills one to three targets, at once or while the first comes back, perhaps with another frozen meanwhile.
func (s *striker) strike(ctx context.Context) error {
	var frozen, dead []process
	var freeze time.Duration
	members := s.members()
	s.awaitCue(ctx)
	if s.random.IntN(5) == 0 { // some last beyond the three seconds after which a peer is given up
		frozen, freeze = s.hit(members, targets()[s.random.IntN(len(targets()))], syscall.SIGSTOP), s.upTo(4*time.Second)
		s.count("freezes")
	}
	err := api.Sleep(ctx, freeze/2)
	victims := []int{1, 1, 1, 2, 2, 3}[s.random.IntN(6)]
	for i := range victims {
		if i > 0 && s.random.IntN(2) == 0 {
			err, members = api.Sleep(ctx, s.upTo(150*time.Millisecond)), s.members()
		}
		if hit := s.hit(members, s.draw(), syscall.SIGKILL); len(hit) > 0 {
			dead, s.kills = append(dead, hit...), s.kills+1
		}
	}
	if victims > 1 {
		s.count("strikes at several targets")
	}
	err = errors.Join(err, api.Sleep(ctx, freeze/2))
	for _, p := range s.find(func(p process) bool {
		return slices.ContainsFunc(frozen, func(f process) bool { return f.pid == p.pid })
	}) {
		p.signal(syscall.SIGCONT)
	}
	if err != nil {
		return err
	}
	return s.recover(ctx, dead)
}

// awaitCue waits for an event after which something is half done.
func (s *striker) awaitCue(ctx context.Context) {
	cues := []string{
		event.TypeToolStarted, event.TypeToolFinished, event.TypeModelReplied, event.TypeApprovalAnswered, event.TypeUndoStarted,
		event.TypeJobStarted, event.TypeSubagentStarted, event.TypeScheduleFired, event.TypeSessionDeleted, event.TypeMessageQueued,
	}
	cue := cues[s.random.IntN(len(cues))]
	for limit := time.After(2 * time.Second); ; {
		select {
		case kind := <-s.cues:
			if kind == cue {
				return
			}
		case <-limit:
			return
		case <-ctx.Done():
			return
		}
	}
}

func (s *striker) hit(members []process, t target, signal syscall.Signal) (hit []process) {
	for _, p := range members {
		if slices.Contains(t.roles, s.role(p)) {
			p.signal(signal)
			hit = append(hit, p)
		}
	}
	if len(hit) > 0 {
		s.count(map[syscall.Signal]string{syscall.SIGKILL: killed, syscall.SIGSTOP: stopped}[signal] + t.name)
	}
	return hit
}

// recover starts again what only a user would, and waits for the supervisor to do the rest.
func (s *striker) recover(ctx context.Context, dead []process) error {
	died := func(c *child) bool {
		return slices.ContainsFunc(dead, func(p process) bool { return p.pid == c.pid }) && s.awaitEnd(ctx, c) == nil
	}
	if died(s.supervisor) {
		if err := s.up(ctx); err != nil {
			return continues.breaks(err)
		}
	}
	if err := s.awaitReady(ctx, dead); err != nil {
		return continues.breaks(err)
	}
	if died(s.on) {
		if err := s.startOn(ctx); err != nil {
			return subscribed.breaks(err)
		}
	}
	return noneLeft.breaks(s.awaitGone(ctx, func(p process) bool { return p.orphan }))
}

// calm waits until each user has finished the round that the strikes fell in.
func (t *trial) calm(ctx context.Context) error {
	var rounds []int64
	for _, u := range t.users {
		rounds = append(rounds, u.rounds.Load())
	}
	return t.await(ctx, func() error {
		for i, u := range t.users {
			if u.rounds.Load() == rounds[i] {
				return fmt.Errorf("the last session of %s is stuck", u.name)
			}
		}
		return nil
	})
}
