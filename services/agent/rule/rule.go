// Package rule says what rules match, and what they then send. It is pure.
package rule

import (
	"fmt"

	"github.com/muyu-harness/muyu/services/agent/firing"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Orphaned is the code of a run whose session was gone. The rule is then paused, until it is given another.
const Orphaned = "no_session"

// State is one rule.
type State struct {
	firing.History
	Spec   event.Rule `json:"spec"`
	Paused bool       `json:"paused,omitempty"`
	// Left is how many more runs it may make. Only a person raises it, so no loop goes on for ever.
	Left     int            `json:"left"`
	Position event.Position `json:"position"` // all matches up to here are dealt with
}

// Book holds the rules by name.
type Book map[string]State

// Apply folds in an event.
func (b Book) Apply(e event.Event, payload any) {
	switch p := payload.(type) {
	case *event.RuleSet:
		s := b[p.Name]
		s.Paused = s.Paused && (s.Spec.To == p.Body.To || len(s.Runs) == 0 || s.Runs[0].Code != Orphaned)
		s.Name, s.Seq, s.Spec, s.Left, s.Position = p.Name, e.Seq, p.Body, p.Body.MaxRuns, p.Position
		b[p.Name] = s
	case *event.RulePaused:
		firing.Amend(b, p.Name, func(s *State) { s.Seq, s.Paused, s.Left, s.Position = e.Seq, p.Paused, s.Spec.MaxRuns, p.Position })
	case *event.RuleFired:
		firing.Amend(b, p.Name, func(s *State) {
			s.Begin(e, api.Run{Firing: p.Firing})
			s.Left, s.Position = s.Left-1, p.Position
		})
	case *event.RuleFinished:
		firing.Amend(b, p.Name, func(s *State) { s.End(e, event.RunEnd(*p)) })
	case *event.RuleRemoved:
		delete(b, p.Name)
	}
}

// Armed reports whether the rule may fire.
func (s State) Armed() bool { return !s.Paused && s.Left > 0 }

// NextID is the id of the next run's message, and of its session if it starts one.
func (s State) NextID() string { return fmt.Sprint(event.RulePrefix, s.Seq) }

// Show is the rule as lists have it.
func (s State) Show() api.Rule {
	return api.Rule{Name: s.Name, Rule: s.Spec, Paused: s.Paused, Left: s.Left, Runs: s.Runs}
}
