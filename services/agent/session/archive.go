package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Rename gives the session a title, on one line.
func (s *State) Rename(title string) event.Event {
	var p event.SessionRenamed
	runes := []rune(strings.Join(strings.Fields(title), " "))
	p.Body.Title = string(runes[:min(len(runes), api.MaxTitle)])
	return s.follow("renamed", p)
}

// Archive puts the session away, or brings it back.
func (s *State) Archive(archived bool) event.Event {
	return s.follow("archived", event.SessionArchived{Archived: archived})
}

// Busy reports whether a turn or a call is still open.
func (s *State) Busy() bool { return s.turn != nil || len(s.direct) > 0 }

// UnusedSince reports whether the session has no work, and has had no event since t.
func (s *State) UnusedSince(t time.Time) bool {
	return !s.Busy() && len(s.queue) == 0 && s.now.Before(t)
}

// Remove deletes the session, whatever it is doing.
func (s *State) Remove() event.Event { return s.follow("deleted", event.SessionDeleted{}) }

// A part of an inheritance is small, so that a reader who wants one event of it need not load them all.
const partSize, partEvents = 256 << 10, 1000

// Inherit starts the session with the conversation in events as its past. They may come from anywhere.
func (s *State) Inherit(start event.SessionStarted, from, title string, events []event.Event) ([]event.Event, error) {
	plan := pendingPlan(events)
	events, err := tidy(events)
	if err != nil {
		return nil, err
	}
	begun := slices.ContainsFunc(events, func(e event.Event) bool { return enters(e) || e.Type == event.TypeToolRequested })
	if from == "" && !begun {
		return nil, api.Errorf(api.Invalid, "there is no conversation in that; give a file from `muyu sessions export --format jsonl`")
	}
	batch := []event.Event{s.follow("started", start)}
	// The past ends in the session's own mode, for a copy in which its own events follow.
	events = append(events, event.New(batch[0].ID, "", event.SessionConfigured{Mode: start.Mode}))
	part, size := event.HistoryInherited{From: from}, 0
	seal := func() { batch = append(batch, s.follow(fmt.Sprint("inherited.", len(batch)), part)) }
	var mode []event.Event // each part starts in the new session's mode, so it is told the old one's again
	for _, e := range events {
		if size >= partSize || len(part.Body.Events) >= partEvents {
			seal()
			part.Body.Events, size = slices.Clone(mode), 0
		}
		if e.Type == event.TypeSessionConfigured {
			mode = []event.Event{e}
		}
		part.Body.Events, size = append(part.Body.Events, e), size+len(e.Body)
	}
	part.Last = true
	if seal(); begun && title != "" {
		batch = append(batch, s.Rename(title))
	}
	if plan != nil && from != "" { // a file could show one plan, and give the model another
		batch = append(batch, s.follow("plan", *plan))
	}
	return batch, nil
}
