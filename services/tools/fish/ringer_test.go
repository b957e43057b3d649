package fish

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/services/tools/merit"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// bench feeds a ledger and a ringer as the service does, on a fake clock.
type bench struct {
	ledger     *merit.Ledger
	ringer     *ringer
	start, now time.Time
	events     int
	heard      []heard
}

type heard struct {
	at time.Duration
	event.FishStruck
}

func newBench() *bench {
	start := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	return &bench{ledger: merit.New(time.UTC), ringer: newRinger(), start: start, now: start}
}

func (b *bench) add(session string, payload any) {
	b.events++
	e := event.Event{ID: fmt.Sprint(b.events), Session: session, Time: b.now}
	b.ringer.hear(b.now, b.ledger.Apply(e, payload).Cue, e, b.ledger.Settings)
	b.wait(0)
}

func (b *bench) calls(n int, outcome event.Outcome) {
	for range n {
		b.add("s", &event.ToolFinished{Tool: "shell", Outcome: outcome})
	}
}

func (b *bench) finishTodos(session string) {
	b.add(session, &event.TodoUpdated{Total: 2, Done: 1})
	b.add(session, &event.TodoUpdated{Total: 2, Done: 2})
}

// wait moves the clock on, stopping wherever a strike falls due.
func (b *bench) wait(d time.Duration) {
	for end := b.now.Add(d); ; {
		strikes, next := b.ringer.ring(b.now)
		for _, e := range strikes {
			payload, _ := e.Payload()
			b.ledger.Apply(e, payload)
			b.heard = append(b.heard, heard{b.now.Sub(b.start), *payload.(*event.FishStruck)})
		}
		if next.IsZero() || next.After(end) {
			b.now = end
			return
		}
		b.now = next
	}
}

func (b *bench) expect(t *testing.T, want ...string) {
	t.Helper()
	b.wait(time.Minute)
	var got []string
	for _, h := range b.heard {
		got = append(got, fmt.Sprintf("%v %s ×%d, %d heard", h.at, h.Category, h.Times, h.Sounds))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// checkLimits holds the strikes to each batch's limit, and every stretch of time to the bucket's.
func (b *bench) checkLimits(t rapid.TB) {
	for i, first := range b.heard {
		if most := map[event.StrikeCategory]int{"tool-ok": 8, "tool-fail": 3, "turn": 1, "finale": 3}[first.Category]; first.Sounds > most {
			t.Fatalf("%+v is over %d sounds", first, most)
		}
		sounds := 0
		for _, last := range b.heard[i:] {
			if sounds += last.Sounds; float64(sounds) > 12+3*(last.at-first.at).Seconds()+1e-6 {
				t.Fatalf("%d sounds from %v to %v", sounds, first.at, last.at)
			}
		}
	}
}

func TestCallsAreBatched(t *testing.T) {
	b := newBench()
	b.calls(20, event.OK)
	b.calls(5, event.Failed)
	b.calls(1, event.Denied)
	b.wait(1199 * time.Millisecond)
	b.calls(1, event.OK)
	b.wait(time.Millisecond)
	b.calls(2, event.OK)
	b.expect(t, "1.2s tool-ok ×21, 8 heard", "1.6s tool-fail ×5, 3 heard", "2.4s tool-ok ×2, 2 heard")
}

func TestTurnsAndFinalesCoolDown(t *testing.T) {
	b := newBench()
	for _, pause := range []time.Duration{1499 * time.Millisecond, time.Millisecond, 8500 * time.Millisecond} {
		b.add(fmt.Sprint(pause), &event.TurnFinished{})
		b.wait(pause)
	}
	b.finishTodos("a")
	b.wait(5*time.Minute - time.Second)
	b.finishTodos("a")
	b.finishTodos("b")
	b.wait(time.Second)
	b.finishTodos("a")
	b.expect(t, "0s turn ×1, 1 heard", "1.5s turn ×1, 1 heard", "10s finale ×3, 3 heard", "5m9s finale ×3, 3 heard", "5m10s finale ×3, 3 heard")
	if _, total := b.ledger.Merit(b.now); total != 12 {
		t.Errorf("four finished lists earned %d", total)
	}
}

func TestTheBucketRefills(t *testing.T) {
	r, now := newRinger(), time.Now()
	got := []int{r.allow(now, 9), r.allow(now, 9), r.allow(now, 9), r.allow(now.Add(time.Second), 9), r.allow(now.Add(time.Hour), 20)}
	if want := []int{9, 3, 0, 3, 12}; !slices.Equal(got, want) {
		t.Errorf("allowed %v, want %v", got, want)
	}
}

func TestSettingsShapeOnlyTheSound(t *testing.T) {
	off := new(false)
	for name, c := range map[string]struct {
		changes event.FishConfigured
		want    []string
	}{
		"enabled":    {changes: event.FishConfigured{Enabled: off}},
		"autoStrike": {changes: event.FishConfigured{AutoStrike: off}},
		"soundAuto": {event.FishConfigured{SoundAuto: off}, []string{
			"0s turn ×1, 0 heard", "0s finale ×3, 0 heard", "1.2s tool-ok ×2, 0 heard", "1.6s tool-fail ×1, 0 heard",
		}},
		"tool-ok and turn": {
			event.FishConfigured{Categories: event.CategoryChanges{ToolOK: off, Turn: off}},
			[]string{"0s finale ×3, 3 heard", "1.6s tool-fail ×1, 1 heard"},
		},
		"tool-fail and finale": {
			event.FishConfigured{Categories: event.CategoryChanges{ToolFail: off, Finale: off}},
			[]string{"0s turn ×1, 1 heard", "1.2s tool-ok ×2, 2 heard"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench()
			b.add("", &c.changes)
			b.calls(2, event.OK)
			b.calls(1, event.Failed)
			b.add("s", &event.TurnFinished{})
			b.finishTodos("s")
			b.expect(t, c.want...)
			if _, total := b.ledger.Merit(b.now); total != 5 {
				t.Errorf("merit is %d, want 5", total)
			}
		})
	}
}

func TestABurstCountsExactlyWithinTheSoundsLimits(t *testing.T) {
	b := newBench()
	for range 1000 {
		b.calls(9, event.OK)
		b.calls(1, event.Failed)
		b.wait(10 * time.Millisecond)
	}
	b.wait(time.Minute)
	b.checkLimits(t)
	batched, sounds := 0, 0
	for _, h := range b.heard {
		batched, sounds = batched+h.Times, sounds+h.Sounds
	}
	s := b.ledger.Summary(b.now)
	if s.Merit != 9000 || s.Calls != 10_000 || s.Tribulations != 1000 || batched != 10_000 {
		t.Errorf("counted %+v, and struck for %d calls", s.Figures, batched)
	}
	if len(b.heard) != 9+7 || sounds < 30 {
		t.Errorf("ten seconds of work made %d strikes and %d sounds", len(b.heard), sounds)
	}
}

func TestNoWorkExceedsTheSoundsLimits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := newBench()
		session := rapid.SampledFrom([]string{"a", "b", "c", "d", "e", "f"})
		t.Repeat(map[string]func(*rapid.T){
			"succeed": func(t *rapid.T) { b.calls(rapid.IntRange(1, 20).Draw(t, "calls"), event.OK) },
			"fail":    func(t *rapid.T) { b.calls(rapid.IntRange(1, 5).Draw(t, "calls"), event.Failed) },
			"turn":    func(t *rapid.T) { b.add(session.Draw(t, "session"), &event.TurnFinished{}) },
			"finish":  func(t *rapid.T) { b.finishTodos(session.Draw(t, "session")) },
			"wait":    func(t *rapid.T) { b.wait(time.Duration(rapid.IntRange(1, 20).Draw(t, "tenths")) * time.Second / 10) },
		})
		b.wait(time.Minute)
		b.checkLimits(t)
		var batched int64
		for _, h := range b.heard {
			if h.Category == event.StrikeToolOK || h.Category == event.StrikeToolFail {
				batched += int64(h.Times)
			}
		}
		if calls := b.ledger.Summary(b.now).Calls; batched != calls {
			t.Fatalf("struck for %d of %d calls", batched, calls)
		}
	})
}
