package fish

import (
	"maps"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// The token bucket that every sound draws on.
const (
	bucketSounds = 12
	bucketRefill = 4 * time.Second
)

// rule shapes one category of automatic strike.
type rule struct {
	window   time.Duration // the cues within it make one strike, at its end
	cooldown time.Duration // the cues within it make none
	each     int           // strikes for one cue
	most     int           // sounds for one batch
	on       bool
}

func ruleFor(category event.StrikeCategory, on api.FishCategories) rule {
	switch category {
	case event.StrikeToolOK:
		return rule{window: 1200 * time.Millisecond, each: 1, most: 8, on: on.ToolOK}
	case event.StrikeToolFail:
		return rule{window: 1600 * time.Millisecond, each: 1, most: 3, on: on.ToolFail}
	case event.StrikeTurn:
		return rule{cooldown: 1500 * time.Millisecond, each: 1, most: 1, on: on.Turn}
	case event.StrikeFinale:
		return rule{cooldown: 5 * time.Minute, each: 3, most: 3, on: on.Finale}
	}
	return rule{}
}

// ringer turns cues into a bearable number of strikes. It has no clock and does no I/O.
type ringer struct {
	bucket  *rate.Limiter
	pending []batch // the soonest first
	resting map[rest]time.Time
}

type batch struct {
	category    event.StrikeCategory
	cause       string // the id of its first event
	due         time.Time
	times, most int
}

// rest is what a cooldown applies to.
type rest struct {
	category event.StrikeCategory
	session  string
}

func newRinger() *ringer {
	return &ringer{bucket: rate.NewLimiter(rate.Limit(bucketSounds/bucketRefill.Seconds()), bucketSounds), resting: map[rest]time.Time{}}
}

// hear takes the cue of an event, and reports whether that opened a batch.
func (r *ringer) hear(now time.Time, cue event.StrikeCategory, e event.Event, settings api.FishSettings) bool {
	rule := ruleFor(cue, settings.Categories)
	if !rule.on || !settings.Enabled || !settings.AutoStrike {
		return false
	}
	if i := slices.IndexFunc(r.pending, func(b batch) bool { return b.category == cue && now.Before(b.due) }); i >= 0 {
		r.pending[i].times += rule.each
		return false
	}
	key := rest{category: cue}
	if cue == event.StrikeFinale {
		key.session = e.Session
	}
	maps.DeleteFunc(r.resting, func(_ rest, until time.Time) bool { return !now.Before(until) })
	if _, resting := r.resting[key]; resting {
		return false
	}
	r.resting[key] = now.Add(rule.cooldown)
	if !settings.SoundAuto {
		rule.most = 0
	}
	r.pending = append(r.pending, batch{category: cue, cause: e.ID, due: now.Add(rule.window), times: rule.each, most: rule.most})
	slices.SortStableFunc(r.pending, func(a, b batch) int { return a.due.Compare(b.due) })
	return true
}

// ring returns the strikes that are due, and when the next one is, if any is pending.
func (r *ringer) ring(now time.Time) (strikes []event.Event, next time.Time) {
	for ; len(r.pending) > 0; r.pending = r.pending[1:] {
		b := r.pending[0]
		if b.due.After(now) {
			return strikes, b.due
		}
		struck := event.FishStruck{Category: b.category, Times: b.times, Sounds: r.allow(now, min(b.times, b.most))}
		strikes = append(strikes, event.New(b.cause+".struck", "", struck))
	}
	return strikes, time.Time{}
}

// allow takes as many of the wanted sounds as the bucket has.
func (r *ringer) allow(now time.Time, wanted int) int {
	sounds := min(wanted, int(r.bucket.TokensAt(now)))
	r.bucket.AllowN(now, sounds)
	return sounds
}
