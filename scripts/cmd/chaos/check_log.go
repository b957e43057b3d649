//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
)

// entry is an event with its payload.
type entry struct {
	event.Event
	payload any
}

func parseEvents(lines []byte) (entries []entry, err error) {
	for line := range bytes.Lines(lines) {
		var e entry
		if err = json.Unmarshal(line, &e.Event); err == nil {
			e.payload, err = e.Payload()
		}
		if err != nil {
			return nil, fmt.Errorf("%.200q: %w", line, err)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// history is the final log.
type history struct {
	entries []entry
	deleted map[string]bool // sessions, whose bodies are gone
}

// checkLog reads the log as a user would, and holds all else against it.
func (t *trial) checkLog(ctx context.Context) error {
	lines, err := t.output(ctx, "events")
	if err != nil {
		return nothingLost.breaks(err)
	}
	h := history{deleted: map[string]bool{}}
	if h.entries, err = parseEvents(lines); err != nil {
		return nothingLost.breaks(err)
	}
	for _, e := range h.entries {
		h.deleted[e.Session] = h.deleted[e.Session] || e.Type == event.TypeSessionDeleted
	}
	t.checkAcks(h)
	t.checkTurns(h)
	t.checkFirings(h)
	return errors.Join(subscribed.breaks(t.checkSubscribers(h)), ranOnce.breaks(t.checkCalls(h)))
}

// fact is what a client can know of the event.
func (e entry) fact() (f fact, known bool) {
	f = fact{kind: e.Type, session: e.Session}
	switch p := e.payload.(type) {
	case *event.MessageQueued:
		f.subject = p.Message
	case *event.ApprovalAnswered:
		f.subject = fmt.Sprint(p.Call, p.Allow)
	case *event.ToolFinished:
		f.subject = p.Call
	case *event.TurnFinished:
		f.subject = p.Turn
	case *event.NoticePosted:
		f.subject = e.ID
	case *event.SessionStarted, *event.SessionDeleted:
	default:
		return f, false
	}
	return f, true
}

func (t *trial) checkAcks(h history) {
	places, last := map[fact][]int64{}, int64(0)
	for _, e := range h.entries {
		if e.Seq != last+1 {
			t.broke(nothingLost, "event %d follows event %d", e.Seq, last)
		}
		last = e.Seq
		if f, known := e.fact(); known {
			places[f] = append(places[f], e.Seq)
		}
	}
	for _, a := range t.acks {
		if at := places[a.fact]; len(at) != 1 || a.seq > 0 && at[0] > a.seq {
			t.broke(nothingLost, "%v was acknowledged at %d, and is in the log at %v", a.fact, a.seq, at)
		}
	}
}

func (t *trial) checkSubscribers(h history) error {
	same := func(saw, stored entry) bool {
		if h.deleted[stored.Session] {
			saw.Body, saw.Blob = stored.Body, stored.Blob
		}
		return bytes.Equal(event.JSON(saw.Event), event.JSON(stored.Event))
	}
	for _, name := range []string{sawStream, sawFollow, sawOn} {
		lines, err := os.ReadFile(t.path(name))
		if err != nil {
			return err
		}
		saw, err := parseEvents(lines)
		if err != nil {
			return err
		}
		want := slices.Clone(h.entries)
		if name == sawOn { // it gets the event again that it was handling when it was killed
			want = slices.DeleteFunc(want, func(e entry) bool { return !slices.Contains(strings.Split(onTypes, ","), e.Type) })
			all := len(saw)
			if saw = slices.CompactFunc(saw, same); all-len(saw) > t.counts[killed+"on"] {
				t.broke(subscribed, "%s has %d repeats after %d kills", name, all-len(saw), t.counts[killed+"on"])
			}
		}
		i := 0
		for i < len(saw) && i < len(want) && same(saw[i], want[i]) {
			i++
		}
		if i < len(saw) {
			t.broke(subscribed, "%s has event %d, where the log has another", name, saw[i].Seq)
		} else if i < len(want) && want[i].Seq <= t.seen {
			t.broke(subscribed, "%s ends before event %d", name, want[i].Seq)
		}
	}
	return nil
}

// checkTurns wants each message taken up once, and all that was begun ended once.
func (t *trial) checkTurns(h history) {
	open := map[fact]int{}
	for _, e := range h.entries {
		add := func(kind, id string, n int) {
			if id != "" && !h.deleted[e.Session] {
				open[fact{kind, e.Session, id}] += n
			}
		}
		switch p := e.payload.(type) {
		case *event.MessageQueued:
			add("message", p.Message, 1)
		case *event.MessageDelivered:
			add("message", p.Message, -1)
		case *event.MessageDeleted:
			add("message", p.Message, -1)
		case *event.TurnStarted:
			add("message", p.Message, -1)
			add("turn", p.Turn, 1)
		case *event.TurnFinished:
			if add("turn", p.Turn, -1); p.Outcome == event.TurnFailed {
				t.broke(continues, "turn %s failed: %s %s", p.Turn, p.Code, p.Body.Error)
			}
		case *event.JobStarted:
			add("job", p.Job, 1)
		case *event.JobFinished:
			if add("job", p.Job, -1); p.Outcome == event.JobExited {
				t.broke(noneLeft, "job %s is said to have ended by itself, which none can", p.Job)
			}
		case *event.UndoStarted:
			add("undo", p.Undo, 1)
		case *event.UndoFinished:
			if add("undo", p.Undo, -1); !p.Complete {
				t.broke(filesWhole, "undo %s left %v", p.Undo, p.Body.Left)
			}
		case *event.SessionDeleted:
			open[fact{"deletion", e.Session, ""}]++
		case *event.SessionErased:
			open[fact{"deletion", e.Session, ""}]--
		}
	}
	for f, n := range open {
		if n != 0 {
			t.broke(continues, "%v has %+d more beginnings than ends", f, n)
		}
	}
}

// checkFirings wants each run to stand for times or events that no earlier one did, and to begin after the last has ended.
func (t *trial) checkFirings(h history) {
	reached, running := map[string]int64{}, map[string]bool{}
	fire := func(e entry, name string, from, through int64) {
		if from <= reached[name] || running[name] {
			t.broke(firedOnce, "event %d fires %s again: %s", e.Seq, name, e.Data)
		}
		reached[name], running[name] = through, true
	}
	for _, e := range h.entries {
		switch p := e.payload.(type) {
		case *event.ScheduleFired:
			fire(e, p.Name, p.Due.UnixNano(), p.Through.UnixNano())
		case *event.RuleFired:
			fire(e, p.Name, p.Position.Seq, p.Position.Seq)
		case *event.ScheduleFinished:
			running[p.Name] = false
		case *event.RuleFinished:
			running[p.Name] = false
		}
	}
}
