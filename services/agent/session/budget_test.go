package session

import (
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestATurnsTimeRunsOutWhateverTheClockDoes(t *testing.T) {
	s, start := New("s"), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, e := range numbered(event.SessionStarted{Budget: event.Budget{Seconds: 60}}, said("a"), event.TurnStarted{Message: "a"}) {
		e.Time = start
		s.Apply(e, payloadOf(e))
	}
	alarm := s.Next(Facts{}).Alarm
	for jump, want := range map[time.Duration]time.Duration{20 * time.Second: 40 * time.Second, -1000 * time.Hour: time.Minute, time.Hour: 0} {
		if left := max(0, alarm.Left(start.Add(jump))); left != want {
			t.Errorf("after %v, %v is left", jump, left)
		}
	}
	if len(s.OutOfTime(alarm)) != 1 {
		t.Error("the alarm does not pause the turn")
	}
}
