package agent

import (
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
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

func TestAnAgeLeavesOutItsLongestPause(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 1, 1+n, 12, 0, 0, 0, time.UTC) }
	for name, c := range map[string]struct {
		used         []int // the days of the events, from seq 1
		started, now int
		want         int64
	}{
		"an empty log":             {nil, 99, 99, 0},
		"steady use":               {[]int{0, 0, 10, 20, 30, 40}, 40, 40, 2},
		"ahead at start":           {[]int{0, 20, 40}, 2000, 2000, 1},
		"ahead, and used so":       {[]int{0, 20, 40, 2000, 2001}, 2002, 2002, 1},
		"ahead at a second start":  {[]int{0, 20, 2000, 40}, 2000, 2000, 1},
		"ahead, and put right":     {[]int{0, 2000, 10, 20, 30, 40}, 40, 40, 1},
		"behind, and put right":    {[]int{0, -20_000, 2}, 3, 3, 0},
		"behind at start":          {[]int{0, 20, 40}, -20_000, -20_000, 0},
		"running with nobody here": {[]int{0, 10}, 10, 40, 2},
	} {
		var d diary
		for i, n := range c.used {
			d.apply(event.Event{Seq: int64(i + 1), Time: day(n)}, nil)
		}
		if got := d.lastOlderThan(30, day(c.started), day(c.now)); got != c.want {
			t.Errorf("%s: got seq %d, want %d", name, got, c.want)
		}
	}
}
