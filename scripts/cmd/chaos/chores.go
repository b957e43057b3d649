//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Chores are what goes on beside the users' sessions.

// every repeats a chore until enough is closed.
func every(ctx context.Context, enough <-chan struct{}, pause time.Duration, chore func(context.Context) error) error {
	for {
		select {
		case <-time.After(pause):
			if err := chore(ctx); err != nil {
				return err
			}
		case <-enough:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// approve answers all that waits, and refuses one call in five.
func (t *trial) approve(ctx context.Context) error {
	list, err := call(ctx, t.client, api.ListApprovals, api.None{})
	if err != nil {
		return err
	}
	for _, a := range list.Approvals {
		allow := crc32.ChecksumIEEE([]byte(a.Call))%5 != 0
		done, err := call(ctx, t.overHTTP(), api.AnswerApproval, api.AnswerRequest{Session: a.Session, Call: a.Call, Allow: allow, Note: "As you like."})
		if err == nil {
			t.acknowledge(event.TypeApprovalAnswered, a.Session, fmt.Sprint(a.Call, allow), done.Seq)
		} else if !api.Is(err, api.Conflict) && !api.Is(err, api.NotFound) { // too late
			return err
		}
	}
	return nil
}

// appendNotice keeps an append in flight, so that some kill of the bus falls between a commit and its answer.
func (t *trial) appendNotice(ctx context.Context) error {
	notice := event.New(event.NewID(), "", event.NoticePosted{Kind: "chaos"})
	reply, err := call(ctx, t.client, api.AppendEvents, api.AppendRequest{Events: []event.Event{notice}})
	if err == nil {
		t.acknowledge(notice.Type, "", notice.ID, reply.Events[0].Seq)
	}
	return err
}

// browse does what an open dashboard does, so that the search index is written in between the kills.
func (t *trial) browse(ctx context.Context) error {
	_, searched := call(ctx, t.overHTTP(), api.SearchSessions, api.FindRequest{Query: "木鱼"})
	_, reported := call(ctx, t.overHTTP(), api.ReadLedger, api.LedgerRequest{})
	return errors.Join(searched, reported)
}

const (
	// The token that the scheduled command leaves at each run.
	tick = "tick"
	// The names of the automations.
	commandSchedule, promptSchedule, rule = "command", "prompt", "rule"
)

// automate adds two schedules and a rule, which fire up to once in so many seconds.
func (t *trial) automate(ctx context.Context, seconds int) error {
	cron, dir := fmt.Sprintf("@every %ds", seconds), t.path("work", "automation")
	if err := makeWorkspace(dir); err != nil {
		return err
	}
	task := event.Task{Cwd: dir, Mode: event.Full, Prompt: plan("run")}
	_, command := call(ctx, t.client, api.SetSchedule, api.ScheduleRequest{Name: commandSchedule, Schedule: event.Schedule{
		Cron: cron, Command: traced(tick, "true")["command"].(string), Task: event.Task{Cwd: dir},
	}})
	_, prompt := call(ctx, t.client, api.SetSchedule, api.ScheduleRequest{Name: promptSchedule, Schedule: event.Schedule{Cron: cron, Task: task}})
	_, ruled := call(ctx, t.client, api.SetRule, api.RuleRequest{Name: rule, Rule: event.Rule{
		On: event.TypeJobStarted, Anywhere: true, Debounce: seconds, MaxRuns: 10_000, Task: task,
	}})
	return errors.Join(command, prompt, ruled)
}

func (t *trial) pauseAutomation(ctx context.Context) error {
	_, command := call(ctx, t.client, api.PauseSchedule, api.PauseRequest{Name: commandSchedule, Paused: true})
	_, prompt := call(ctx, t.client, api.PauseSchedule, api.PauseRequest{Name: promptSchedule, Paused: true})
	_, ruled := call(ctx, t.client, api.PauseRule, api.PauseRequest{Name: rule, Paused: true})
	return errors.Join(command, prompt, ruled)
}
