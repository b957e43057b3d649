package schedule

import (
	"flag"
	"fmt"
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

// keeper does what the agent does for a schedule, by a clock of its own.
type keeper struct {
	book  Book
	now   time.Time
	seq   int64
	fired []event.ScheduleFired
}

func keep(line, zone string, now time.Time) *keeper {
	k := &keeper{book: Book{}, now: now}
	k.apply(&event.ScheduleSet{Name: "a", Body: event.Schedule{Cron: line, Zone: zone}})
	return k
}

func (k *keeper) apply(payload any) {
	k.seq++
	k.book.Apply(event.Event{Seq: k.seq, Time: k.now}, payload)
}

func (k *keeper) jump(by time.Duration) {
	k.now = k.now.Add(by)
	if rewound, setBack := k.book["a"].Rewind(k.now); setBack {
		k.apply(&rewound)
	}
	if k.book["a"].Owed(k.now) {
		k.fired = append(k.fired, k.book["a"].Firing(k.now))
		k.apply(&k.fired[len(k.fired)-1])
		k.apply(&event.ScheduleFinished{Name: "a", Outcome: event.TurnDone})
	}
}

func TestEachTimeIsFiredOrCountedOnceHoweverTheClockJumps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := time.Date(2026, 10, 24, 0, 0, 1, 0, time.UTC)
		line, zone := rapid.SampledFrom([]string{"*/20 * * * *", "30 1 * * *"}).Draw(t, "line"), zones().Draw(t, "zone")
		k, furthest := keep(line, zone, start), start
		k.jump(day)
		for _, minutes := range rapid.SliceOfN(rapid.IntRange(-600, 3000), 0, 20).Draw(t, "jumps") {
			if furthest = later(furthest, k.now); furthest.Sub(k.now) > day/2 {
				minutes = max(0, minutes)
			}
			if k.jump(time.Duration(minutes) * time.Minute); k.book["a"].Owed(k.now) {
				t.Fatalf("a run is owed again at %v", k.now)
			}
		}
		times, _ := Parse(line, zone)
		at := times.Next(start)
		for _, f := range k.fired {
			if !f.Due.Equal(at) {
				t.Fatalf("a run is for %v, but the next time was %v", f.Due, at)
			}
			for range 1 + f.Skipped {
				at = times.Next(at)
			}
		}
		if !at.After(later(furthest, k.now)) {
			t.Fatalf("%v has passed with no run", at)
		}
	})
}

func TestAClockThatIsSetBack(t *testing.T) {
	const h, year = time.Hour, 365 * day
	for _, c := range []struct {
		name, line string
		jumps      []time.Duration // from 08:00; 0 pauses and resumes
		next       string
	}{
		{"after a run", "0 9 * * *", []time.Duration{2 * h, -8 * h}, "01-02 09:00"},
		{"after a run, and resumed", "0 9 * * *", []time.Duration{2 * h, -8 * h, 0}, "01-02 09:00"},
		{"before any run", "0 3 * * *", []time.Duration{-6 * h}, "01-01 03:00"},
		{"from next year", "0 9 * * *", []time.Duration{year, -year}, "01-01 09:00"},
		{"within an interval", "@every 10m", []time.Duration{h, -8 * h}, "01-01 01:10"},
	} {
		k := keep(c.line, "UTC", time.Date(2026, 1, 1, 8, 0, 0, 0, time.UTC))
		for _, by := range c.jumps {
			if by == 0 {
				k.apply(&event.SchedulePaused{Name: "a"})
			}
			k.jump(by)
		}
		shown := k.book["a"].Show(k.now)
		if _, again := k.book["a"].Rewind(k.now); again || shown.Next[0].Format("2006-01-02 15:04") != "2026-"+c.next || !shown.Ahead.After(k.now) {
			t.Errorf("%s: the next time is %v, and the person is told of %v", c.name, shown.Next[0], shown.Ahead)
		}
	}
}
