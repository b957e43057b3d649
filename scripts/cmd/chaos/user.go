//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// user works in one session after another, each in a workspace of its own.
type user struct {
	client
	*record
	name   string
	random *rand.Rand
	rest   time.Duration // between rounds
	rounds atomic.Int64

	session, workspace string
	messages           int
}

// work begins new sessions until enough is closed.
func (u *user) work(ctx context.Context, enough <-chan struct{}) error {
	for n := 0; ; n++ {
		select {
		case <-enough:
			return nil
		default:
		}
		u.session = fmt.Sprint(u.name, "-", n)
		if err := u.useSession(ctx); err != nil {
			return continues.breaks(fmt.Errorf("session %s: %w", u.session, err))
		}
	}
}

func (u *user) chance(one int) bool { return u.random.IntN(one) == 0 }

func makeWorkspace(dir string) error {
	return errors.Join(
		os.MkdirAll(filepath.Join(dir, filepath.Dir(traces)), 0o755),
		os.WriteFile(filepath.Join(dir, traces), nil, 0o644),
		os.WriteFile(filepath.Join(dir, ".gitignore"), []byte(filepath.Dir(traces)+"/\n"), 0o644),
		os.WriteFile(filepath.Join(dir, "notes"), []byte("END\n"), 0o644))
}

func (u *user) useSession(ctx context.Context) error {
	u.workspace = u.path("work", u.session)
	if err := makeWorkspace(u.workspace); err != nil {
		return err
	}
	mode := []event.Mode{event.Ask, event.Auto, event.Full}[u.random.IntN(3)]
	if _, err := call(ctx, u.client, api.StartSession, api.StartRequest{Session: u.session, Cwd: u.workspace, Mode: mode}); err != nil {
		return err
	}
	u.acknowledge(event.TypeSessionStarted, u.session, "", 0)
	for range 1 + u.random.IntN(4) {
		if err := u.round(ctx); err != nil {
			return err
		}
		u.rounds.Add(1)
		if err := api.Sleep(ctx, u.rest); err != nil {
			return err
		}
	}
	if u.chance(3) {
		return u.delete(ctx)
	}
	return u.killJobs(ctx)
}

// round gives the model some work, waits for it, and perhaps takes it back.
func (u *user) round(ctx context.Context) error {
	before, err := u.mark(ctx)
	if err != nil {
		return err
	}
	if u.chance(4) { // beside the model's calls it would share their changes, and undo could not be exact
		if err := u.callTool(ctx, "shell", traced(event.NewID(), "true")); err != nil {
			return err
		}
	}
	deliveries := []api.Delivery{api.InTurn, api.InTurn, api.InTurn, api.Steer, api.Now}
	for range 1 + u.random.IntN(3) {
		if err := u.say(ctx, randomPlan(u.random), deliveries[u.random.IntN(len(deliveries))]); err != nil {
			return err
		}
		if err := api.Sleep(ctx, time.Duration(u.random.IntN(100))*time.Millisecond); err != nil {
			return err
		}
	}
	if u.chance(8) {
		if _, err := call(ctx, u.client, api.StopSession, api.StopRequest{Session: u.session}); err != nil {
			return err
		}
	}
	if err := u.settle(ctx); err != nil {
		return err
	}
	if u.chance(2) {
		if err := u.takeBack(ctx, before); err != nil {
			return filesWhole.breaks(err)
		}
	}
	files, err := readTree(u.workspace)
	u.leave(u.workspace, files)
	return err
}

func (u *user) say(ctx context.Context, text string, delivery api.Delivery) error {
	u.messages++
	sent, err := call(ctx, u.client, api.SendMessage, api.SendRequest{Session: u.session, Message: fmt.Sprint(u.name, "-m", u.messages), Text: text, Delivery: delivery})
	if err == nil {
		u.acknowledge(event.TypeMessageQueued, u.session, sent.Message, sent.Seq)
	}
	return err
}

func (u *user) callTool(ctx context.Context, tool string, args object) error {
	reply, err := call(ctx, u.client, api.RunTool, api.RunRequest{Session: u.session, Call: event.NewID(), Tool: tool, Args: event.JSON(args)})
	if err == nil {
		u.acknowledge(event.TypeToolFinished, u.session, reply.Call, 0)
	}
	return err
}

// settle waits until the session is idle, and continues it whenever it is paused.
func (u *user) settle(ctx context.Context) error {
	for {
		list, err := call(ctx, u.client, api.ListSessions, api.ListRequest{Session: u.session})
		switch {
		case err != nil:
			return err
		case len(list.Sessions) != 1:
			return errors.New("it is not in the list")
		case list.Sessions[0].Status == api.Idle:
			return nil
		case list.Sessions[0].Status == api.Paused || list.Sessions[0].Status == api.Failed:
			_, err = call(ctx, u.client, api.ResumeSession, api.ResumeRequest{Session: u.session})
		}
		if err := errors.Join(unless(api.Conflict, err), api.Sleep(ctx, 100*time.Millisecond)); err != nil {
			return err
		}
	}
}

func (u *user) killJobs(ctx context.Context) error {
	list, err := call(ctx, u.client, api.ListJobs, api.JobQuery{Session: u.session})
	for _, job := range list.Jobs {
		err = errors.Join(err, u.callTool(ctx, "job", object{"session_id": job.Job, "action": "kill"}))
	}
	return err
}

// delete sometimes finds the session at work.
func (u *user) delete(ctx context.Context) error {
	if u.chance(2) {
		if err := u.say(ctx, plan("job", "task"), api.InTurn); err != nil {
			return err
		}
		u.leave(u.workspace, nil)
	}
	done, err := call(ctx, u.client, api.DeleteSession, api.SessionRef{Session: u.session})
	if err = unless(api.NotFound, err); err == nil {
		u.acknowledge(event.TypeSessionDeleted, u.session, "", done.Seq)
	}
	return err
}
