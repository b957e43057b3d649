package e2e

import (
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// leaveSession stores a session that was last used so many days ago.
func leaveSession(s *stack, id string, days int, rest ...any) {
	var title event.SessionRenamed
	title.Body.Title = id + "-title"
	for _, payload := range append([]any{event.SessionStarted{}, title}, rest...) {
		e := event.New(event.NewID(), id, payload)
		e.Time = time.Now().AddDate(0, 0, -days)
		do(s, api.AppendEvents, api.AppendRequest{Events: []event.Event{e}})
	}
}

// wantOnlyOldExpires restarts the stack with a retention of 30 days.
func wantOnlyOldExpires(s *stack) {
	s.down()
	s.configure("[sessions]\nkeep_days = 30").up()
	await[event.SessionErased](s, "old", 0)
	wantEqual(s.t, "deleted", len(all[event.SessionDeleted](s)), 1)
	wantNowhereInHome(s, "old-title")
}

func TestRetentionSparesWhatIsRecentArchivedOrUnfinished(t *testing.T) {
	s := newStack(t).up()
	leaveSession(s, "archived", 50, event.SessionArchived{Archived: true})
	leaveSession(s, "unfinished", 50, event.MessageQueued{}, event.SessionPaused{})
	leaveSession(s, "old", 50)
	leaveSession(s, "also-archived", 35, event.SessionArchived{Archived: true})
	leaveSession(s, "recent", 29)
	leaveSession(s, "latest", 15)
	wantOnlyOldExpires(s)
	wantText(t, s.ok("sessions", "disk"), "log.db", "recent-title", "after 30 days")
}

func TestAClockThatIsYearsAheadAtStartAgesNoSession(t *testing.T) {
	const ahead = 5 * 365
	s := newStack(t).up()
	leaveSession(s, "old", ahead+40)
	leaveSession(s, "recent", ahead+20)
	leaveSession(s, "latest", ahead)
	leaveSession(s, "under-the-wrong-clock", 0)
	wantOnlyOldExpires(s)
}
