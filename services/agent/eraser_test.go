package agent

import (
	"testing"
	"time"
)

func TestAClockThatJumpsAheadMakesNoSessionOld(t *testing.T) {
	started := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	if got := cautiousTime(started, started.AddDate(5, 0, 0), time.Hour); !got.Equal(started.Add(time.Hour)) {
		t.Errorf("ahead: %v", got)
	}
	if got := cautiousTime(started, started.AddDate(-5, 0, 0), time.Hour); !got.Before(started) {
		t.Errorf("back: %v", got)
	}
}
