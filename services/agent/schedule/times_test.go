package schedule

import (
	"testing"
	"time"

	"github.com/robfig/cron/v3"
)

// Their clocks change at midnight, by half an hour, by two hours, or for Ramadan.
var oddZones = []string{"UTC", "Asia/Shanghai", "Europe/London", "America/Havana", "America/Santiago", "Australia/Lord_Howe", "Africa/Casablanca", "Africa/Cairo", "Antarctica/Troll"}

// names reports whether the line's fields name the minute that clocks show.
func names(spec *cron.SpecSchedule, wall time.Time) bool {
	has := func(bits uint64, n int) bool { return bits>>n&1 == 1 }
	date, weekday := has(spec.Dom, wall.Day()), has(spec.Dow, int(wall.Weekday()))
	if has(spec.Dom|spec.Dow, 63) { // a star
		date, weekday = date && weekday, false
	}
	return has(spec.Minute, wall.Minute()) && has(spec.Hour, wall.Hour()) && has(spec.Month, int(wall.Month())) && (date || weekday)
}

// FuzzTimes holds Next against watching the clock minute by minute, for four days around a change of it.
func FuzzTimes(f *testing.F) {
	for i := range oddZones {
		for _, line := range []string{"30 2 * * *", "*/20 * * * sun", "15 * 1-9 * 5", "0 0,23 * mar-nov ?", "@hourly", "@every 90m"} {
			f.Add(line, uint8(i), uint16(0))
			f.Add(line, uint8(i), uint16(200))
		}
	}
	f.Fuzz(func(t *testing.T, line string, zone uint8, days uint16) {
		times, err := Parse(line, oddZones[int(zone)%len(oddZones)])
		if err != nil {
			return
		}
		start := time.Date(2026, 1, 1+int(days%8000), 0, 0, 0, 0, times.zone)
		if _, change := start.ZoneBounds(); !change.IsZero() {
			start = change.Add(-2 * day)
		}
		next := times.Next(start)
		spec, fields := times.cron.(*cron.SpecSchedule)
		if !next.After(start) {
			t.Fatalf("%v follows %v", next, start)
		}
		for at, latest := start.Add(time.Minute), times.wall(start); fields && at.Sub(start) < 4*day; at = at.Add(time.Minute) {
			hourly := spec.Hour&everyHour == everyHour
			due := hourly && names(spec, times.wall(at))
			for !hourly && latest.Before(times.wall(at)) {
				latest = latest.Add(time.Minute)
				due = due || names(spec, latest)
			}
			if due != at.Equal(next) {
				t.Fatalf("%q is due at %v: %v; but the next time is %v", line, at, due, next)
			} else if due {
				next = times.Next(at)
			}
		}
	})
}
