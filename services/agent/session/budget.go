package session

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// meter is what a turn has used. A pause for a limit ends with a fresh allowance.
type meter struct {
	budget  event.Budget // its own, which comes before the session's
	usd     float64      // of its own requests, in all
	charges map[string]event.SubagentCharged

	since    time.Time // the allowance began
	steps    int
	spent    float64
	last     [sha256.Size]byte // the last reply's calls and their results
	repeats  int
	repeated bool // it is paused for that
}

func (m *meter) restart(now time.Time) {
	m.since, m.steps, m.spent, m.repeats, m.repeated = now, 0, 0, 0, false
}

func (m *meter) charge(usd float64) { m.usd, m.steps, m.spent = m.usd+usd, m.steps+1, m.spent+usd }

func (m *meter) chargeSubagent(p event.SubagentCharged) {
	if m.charges == nil {
		m.charges = map[string]event.SubagentCharged{}
	}
	before := m.charges[p.Subagent]
	m.charges[p.Subagent], m.steps, m.spent = p, m.steps+p.Steps-before.Steps, m.spent+p.USD-before.USD
}

func (m *meter) noteRepeat(calls []*call) {
	h := sha256.New()
	for _, c := range calls {
		fmt.Fprint(h, c.Tool, "\x00", c.Arguments, "\x00", c.result.Body.Output, "\x00")
	}
	if sum := [sha256.Size]byte(h.Sum(nil)); sum == m.last {
		m.repeats++
	} else {
		m.last, m.repeats = sum, 1
	}
}

// exhausted names the limit that forbids another request, if one does.
func (s *State) exhausted(facts Facts) string {
	t := s.turn
	switch b := t.budget.Or(s.Start.Budget); {
	case b.Steps > 0 && t.steps >= b.Steps:
		return "max_steps"
	case b.USD > 0 && t.spent >= b.USD:
		return "max_usd"
	case facts.MaxRepeats > 0 && t.repeats >= facts.MaxRepeats:
		return "repeating"
	}
	return ""
}

// Alarm is when a turn's time is up.
type Alarm struct {
	At        time.Time
	Allowance time.Duration
}

// Left is how long to wait for the alarm. A clock that was set back adds nothing to the allowance.
func (a Alarm) Left(now time.Time) time.Duration { return min(a.At.Sub(now), a.Allowance) }

// alarm is zero for a turn with no limit on its time.
func (s *State) alarm() Alarm {
	if allowance := time.Duration(s.turn.budget.Or(s.Start.Budget).Seconds) * time.Second; allowance > 0 {
		return Alarm{s.turn.since.Add(allowance), allowance}
	}
	return Alarm{}
}

// OutOfTime pauses the turn, if the alarm is still its own. A command that is running may finish.
func (s *State) OutOfTime(alarm Alarm) []event.Event {
	if s.turn == nil || s.turn.interrupted || s.paused || !s.alarm().At.Equal(alarm.At) {
		return nil
	}
	return []event.Event{s.pausedFor("max_seconds")}
}

// Grant decides, in the root session, whether a subagent may make a request.
// All of a family's requests pass through here or through Next, so the count is exact.
func (s *State) Grant(charge event.SubagentCharged) (events []event.Event, granted bool) {
	t := s.turn
	switch {
	case t == nil || t.interrupted || s.paused:
		return nil, false
	case t.charges[charge.Subagent].Steps >= charge.Steps:
		return nil, true
	}
	// The last request's cost counts even if this one is refused.
	if paid := (event.SubagentCharged{Subagent: charge.Subagent, Steps: charge.Steps - 1, USD: charge.USD}); paid.USD > t.charges[charge.Subagent].USD {
		if limit := t.budget.Or(s.Start.Budget).USD; limit > 0 && t.spent+paid.USD-t.charges[charge.Subagent].USD >= limit {
			return []event.Event{s.follow("charged", paid), s.pausedFor("max_usd")}, false
		}
	}
	if limit := s.exhausted(Facts{}); limit != "" {
		return []event.Event{s.pausedFor(limit)}, false
	}
	return []event.Event{s.follow("charged", charge)}, true
}
