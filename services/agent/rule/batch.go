package rule

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/matches"
)

//go:embed message.md
var message string

// Batch gathers the matches for one run, and how far they reach.
type Batch struct {
	Count    int
	Position event.Position
	shown    []api.RuleMatch
}

// Add takes in a number of matches, of which some are given.
func (b *Batch) Add(count int, given ...api.RuleMatch) {
	b.Count, b.shown = b.Count+count, append(b.shown, given[:min(len(given), matches.Kept-len(b.shown))]...)
}

// Reach notes how far a job has been read.
func (b *Batch) Reach(job event.JobPosition, ended bool) {
	b.Position.Jobs = slices.DeleteFunc(slices.Clone(b.Position.Jobs), func(j event.JobPosition) bool { return j.Job == job.Job })
	if !ended {
		b.Position.Jobs = append(b.Position.Jobs, job)
	}
}

// Take returns what has been gathered, and starts anew from there.
func (b *Batch) Take() Batch {
	taken := *b
	*b = Batch{Position: b.Position}
	return taken
}

// Message quotes the matches as JSON, so that none can pass for Muyu's words or the user's.
func (b Batch) Message(s State) string {
	var lines []string
	for _, m := range b.shown {
		lines = append(lines, string(event.JSON(m)))
	}
	return strings.TrimSpace(fmt.Sprintf(message, s.Spec.Prompt, s.Name, b.Count, matches.Kept, strings.Join(lines, "\n")))
}

const trialShown = 20

// Trial sums up past matches.
type Trial struct {
	api.RuleTrial
	Debounce time.Duration
	until    time.Time // matches before this join the last run
}

// Add is as for a Batch, in the order of time.
func (t *Trial) Add(count int, given ...api.RuleMatch) {
	for _, m := range given {
		if !m.Time.Before(t.until) {
			t.Runs, t.until = t.Runs+1, m.Time.Add(t.Debounce)
		}
	}
	t.Matches, t.Last = t.Matches+count, append(t.Last, given...)
	t.Last = t.Last[max(0, len(t.Last)-trialShown):]
}
