package schedule

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestTimesAcrossChangesOfTheClocks(t *testing.T) {
	for _, c := range []struct{ line, zone, after, want string }{
		{"30 2 * * *", "America/New_York", "2026-03-07T12:00:00Z", "03-08 03:00 -04, 03-09 02:30 -04, 03-10 02:30 -04"},
		{"0,30 2,3 * * *", "America/New_York", "2026-03-07T12:00:00Z", "03-08 03:00 -04, 03-08 03:30 -04, 03-09 02:00 -04"},
		{"30 1 * * *", "America/New_York", "2026-10-31T12:00:00Z", "11-01 01:30 -04, 11-02 01:30 -05, 11-03 01:30 -05"},
		{"30 1 * * *", "America/New_York", "2026-11-01T06:10:00Z", "11-02 01:30 -05, 11-03 01:30 -05, 11-04 01:30 -05"},
		{"30 * * * *", "America/New_York", "2026-11-01T05:00:00Z", "11-01 01:30 -04, 11-01 01:30 -05, 11-01 02:30 -05"},
		{"@DAILY", "America/Santiago", "2026-09-05T12:00:00Z", "09-06 01:00 -03, 09-07 00:00 -03, 09-08 00:00 -03"},
		{"\t0  9 * * MON-fri\r\n", "Asia/Shanghai", "2026-01-02T01:00:00Z", "01-05 09:00 +08, 01-06 09:00 +08, 01-07 09:00 +08"},
		{"15 * * * fri", "Africa/Cairo", "2026-04-23T12:00:00Z", "04-24 01:15 +03, 04-24 02:15 +03, 04-24 03:15 +03"},
		{"@every 90m", "UTC", "2026-01-01T00:00:00Z", "01-01 01:30 +00, 01-01 03:00 +00, 01-01 04:30 +00"},
	} {
		after, _ := time.Parse(time.RFC3339, c.after)
		var got []string
		for _, at := range (State{Spec: event.Schedule{Cron: c.line, Zone: c.zone}, Since: after}).Next(after, 3) {
			got = append(got, at.Format("01-02 15:04 -07"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q in %s after %s: got %v, want %s", c.line, c.zone, c.after, got, c.want)
		}
	}
}

func TestBadLinesAreRefusedWithTheCause(t *testing.T) {
	for line, want := range map[string]string{
		"": "empty", "* * * *": "expected exactly 5 fields", "60 * * * *": "above maximum (59)", "0 0 * * 7": "Sunday as 0",
		"0 0 30 2 *": "never comes", ", * * * *": "never comes", "TZ=UTC": "apart", "@every -1h": "shortest", "*-5 * * * *": "range starts", "@reboot": "unrecognized",
		strings.Repeat("1,", 300): "over 500",
	} {
		if _, err := Parse(line, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

func zones() *rapid.Generator[string] { return rapid.SampledFrom(oddZones) }

func TestADailyTimeComesOnceEachDay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times, err := Parse(fmt.Sprintf("%d %d * * *", rapid.IntRange(0, 59).Draw(t, "minute"), rapid.IntRange(0, 23).Draw(t, "hour")), zones().Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		at := times.Next(time.Date(rapid.IntRange(2025, 2045).Draw(t, "year"), 1, 1, 0, 0, 0, 0, time.UTC))
		for range 366 {
			next := times.Next(at)
			if next.Year()*1000+next.YearDay() <= at.Year()*1000+at.YearDay() || next.Sub(at) > 26*time.Hour {
				t.Fatalf("%v follows %v", next, at)
			}
			at = next
		}
	})
}

func TestAnyAcceptedLineMovesOn(t *testing.T) {
	field := rapid.SampledFrom([]string{"*", "*", "?", "1", "2-5", "*/7", "0,30", "29", "2", "", "*/0", "5-1", "x", "木"})
	rapid.Check(t, func(t *rapid.T) {
		now := time.Unix(rapid.Int64Range(1.7e9, 2.2e9).Draw(t, "now"), 0)
		times, err := Parse(strings.Join(rapid.SliceOfN(field, 5, 5).Draw(t, "fields"), " "), zones().Draw(t, "zone"))
		if err == nil && !times.Next(now).After(now) {
			t.Fatalf("%v follows %v", times.Next(now), now)
		}
	})
}

func TestEachTimeFiresAtMostOnceHoweverTheClockJumps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		book, now, seq := Book{}, time.Date(2026, 10, 24, 0, 0, 1, 0, time.UTC), int64(0)
		apply := func(payload any) {
			seq++
			book.Apply(event.Event{Seq: seq, Time: now}, payload)
		}
		line := rapid.SampledFrom([]string{"*/20 * * * *", "30 1 * * *", "@every 45m"}).Draw(t, "line")
		apply(&event.ScheduleSet{Name: "a", Body: event.Schedule{Cron: line, Zone: zones().Draw(t, "zone")}})
		covered, ids := now, []string{}
		for _, minutes := range rapid.SliceOf(rapid.IntRange(-300, 3000)).Draw(t, "jumps") {
			now = now.Add(time.Duration(minutes) * time.Minute)
			fired, due := book["a"].Due(now)
			if !due {
				if now.Sub(covered) > 26*time.Hour {
					t.Fatalf("nothing is due at %v", now)
				}
				continue
			}
			_, id := book["a"].Place()
			if !fired.Due.After(covered) || fired.Due.After(now) || slices.Contains(ids, id) {
				t.Fatalf("%s fires for %v at %v, after one at %v", id, fired.Due, now, covered)
			}
			covered, ids = now, append(ids, id)
			apply(&fired)
			apply(&event.ScheduleFinished{Name: "a", Outcome: event.TurnDone})
			if _, again := book["a"].Due(now); again || len(book["a"].Runs) != min(len(ids), 10) {
				t.Fatalf("due again at %v, or the wrong runs: %v", now, book["a"].Runs)
			}
		}
	})
}

func TestOnlyAClockThatWasFarAheadIsCorrected(t *testing.T) {
	now := time.Now()
	if (State{Since: now.Add(3 * time.Hour)}).Misdated(now) || !(State{Since: now.AddDate(1, 0, 0)}).Misdated(now) {
		t.Error("want a correction after a year, and none after three hours")
	}
}
