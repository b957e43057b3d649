//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// These begin the names under which faults are counted.
const killed, stopped = "SIGKILL: ", "SIGSTOP: "

// tally counts the work that an event shows.
func (r *record) tally(e event.Event) {
	r.count("events")
	payload, _ := e.Payload() // one that does not decode fails the check of the log
	switch p := payload.(type) {
	case *event.SessionStarted, *event.SessionDeleted, *event.SubagentStarted, *event.MessageQueued, *event.MessageDelivered, *event.RuleFired:
		r.count(e.Type)
	case *event.SessionPaused:
		r.count(e.Type + ": " + p.Reason)
	case *event.TurnFinished:
		r.count(e.Type + ": " + string(p.Outcome))
	case *event.ModelFailed:
		r.count(e.Type + ": " + p.Code)
	case *event.ToolFinished:
		r.count(strings.TrimSpace(e.Type + ": " + string(p.Outcome) + " " + p.Code))
	case *event.CheckpointRecorded:
		r.count(e.Type + ": " + p.Tool)
	case *event.ApprovalAnswered:
		r.count(e.Type + ": " + map[bool]string{true: "allowed", false: "refused"}[p.Allow])
	case *event.JobStarted:
		r.count(e.Type + ": " + string(p.Origin))
	case *event.JobFinished:
		r.count(e.Type + ": " + string(p.Outcome))
	case *event.UndoFinished:
		r.count(e.Type + ": " + map[bool]string{false: "undo", true: "redo"}[p.Redo])
	case *event.ScheduleFired:
		r.count(e.Type + ": " + p.Name)
	}
}

// missingWork lists what has not occurred, and would leave some check with nothing to judge.
func (t *trial) missingWork() []string {
	needed := []string{
		"session.deleted", "subagent.started", "message.delivered", "rule.fired", "turn.finished: done", "turn.finished: interrupted",
		"tool.finished: ok", "checkpoint.recorded: shell", "checkpoint.recorded: write", "checkpoint.recorded: edit",
		"approval.answered: allowed", "approval.answered: refused", "job.started: background", "job.started: adopted",
		"undo.finished: undo", "undo.finished: redo", "schedule.fired: command", "schedule.fired: prompt", "replies that broke off",
	}
	if t.kills > 0 && t.only == "" {
		needed = append(needed, "tool.finished: unknown", "job.finished: lost", "session.paused: restart", "strikes at several targets", "freezes")
		for _, target := range targets() {
			needed = append(needed, killed+target.name)
		}
	}
	return slices.DeleteFunc(needed, func(kind string) bool { return t.counted(kind) > 0 })
}

// report prints what happened and what held. The trial ended early if there is a failure.
func (t *trial) report(w io.Writer, took time.Duration, failure error) (held bool) {
	kills := 0
	for _, target := range targets() {
		kills += t.counts[killed+target.name]
	}
	fmt.Fprintf(w, "Seed %d: %d kills and %d acknowledgements in %v.\n\n", t.seed, kills, len(t.acks), took.Round(time.Second))
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(w, "%8d  %s\n", t.counts[what], what)
	}
	all := []guarantee{nothingLost, subscribed, ranOnce, oneResult, firedOnce, filesWhole, noneLeft, noCrash, continues, intact, replays, allKindsSeen}
	if t.soak > 0 {
		t.reportUsage(w)
		all = append(all, flat)
	}
	fmt.Fprintln(w)
	for _, g := range all {
		breaches := t.broken[g]
		verdict := "ok"
		if len(breaches) > 0 || errors.Is(failure, g) {
			verdict = "FAIL"
		} else if failure != nil {
			verdict = "?"
		}
		fmt.Fprintf(w, "%-4s  %s\n", verdict, g)
		for _, breach := range breaches[:min(len(breaches), 10)] {
			fmt.Fprintf(w, "        %.500s\n", breach)
		}
		if len(breaches) > 10 {
			fmt.Fprintf(w, "        and %d more\n", len(breaches)-10)
		}
	}
	if failure != nil {
		fmt.Fprintf(w, "\nIt ended early: %v\n", failure)
	}
	return failure == nil && len(t.broken) == 0
}
