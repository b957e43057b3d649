package rule

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/matches"
)

const (
	maxPattern  = 1000
	maxDebounce = 24 * 60 * 60
	maxRuns     = 10_000
)

// Origin is where a session works. Root is the session itself, or a subagent's topmost parent.
type Origin struct{ Project, Root string }

// Matcher judges events for one rule. It must be shown them in order.
type Matcher struct {
	Spec    event.Rule // with its defaults
	Pattern *regexp.Regexp
	types   []string
	project string
	ruled   map[string]bool // the sessions that are in a turn which a rule began
}

// Compile checks what a rule watches.
func Compile(spec event.Rule) (*Matcher, error) {
	spec.Debounce, spec.MaxRuns = cmp.Or(spec.Debounce, 5), cmp.Or(spec.MaxRuns, 20)
	types, err := api.Types(spec.On)
	types = slices.DeleteFunc(types, func(name string) bool { return strings.HasPrefix(name, "rule.") })
	switch {
	case err != nil:
		return nil, err
	case spec.On != "" && len(types) == 0:
		return nil, fmt.Errorf("%q names no event that a rule can watch; those of rules are left out", spec.On)
	case spec.On == "" && spec.Match == "":
		return nil, errors.New("give the types of event to watch, or a pattern to match in the output of jobs")
	case len(spec.Match) > maxPattern:
		return nil, fmt.Errorf("the pattern is over %d bytes", maxPattern)
	case spec.From != "" && (spec.Anywhere || !event.ValidName(spec.From)):
		return nil, errors.New(`"from" must be a session's id, and cannot go with "anywhere"`)
	case spec.Debounce < 1 || spec.Debounce > maxDebounce:
		return nil, fmt.Errorf("the debounce must be from 1 to %d seconds", maxDebounce)
	case spec.MaxRuns < 1 || spec.MaxRuns > maxRuns:
		return nil, fmt.Errorf("max_runs must be from 1 to %d", maxRuns)
	}
	pattern, err := regexp.Compile(spec.Match)
	if err != nil {
		return nil, fmt.Errorf("the pattern: %w", err)
	}
	return &Matcher{Spec: spec, Pattern: pattern, types: types, project: event.ProjectID(spec.Cwd), ruled: map[string]bool{}}, nil
}

// Types lists the events that the matcher must be shown.
func (m *Matcher) Types() string {
	if m.Spec.On == "" {
		return "job.*"
	}
	return strings.Join(slices.Concat(m.types, []string{event.TypeTurnStarted, event.TypeTurnFinished}), ",")
}

// Needs reports whether an event's line is worth decoding: it may match, or may begin or end a turn.
func (m *Matcher) Needs(line []byte) bool {
	return m.Spec.On == "" || bytes.Contains(line, []byte(`"type":"turn.`)) || m.Pattern.Match(line)
}

// Watches reports whether a session is among those that the rule looks at.
func (m *Matcher) Watches(session string, o Origin) bool {
	if m.Spec.From != "" {
		return session == m.Spec.From || o.Root == m.Spec.From
	}
	return m.Spec.Anywhere || session == "" || o.Project == m.project
}

// Event returns what to show of an event, if it matches. Nothing does that a rule's own turn brought about.
func (m *Matcher) Event(e event.Event, payload any, line []byte, o Origin) (string, bool) {
	own := m.ruled[o.Root]
	switch p := payload.(type) {
	case *event.SessionStarted, *event.SessionRenamed:
		own = own || strings.HasPrefix(e.Session, event.RulePrefix)
	case *event.MessageQueued:
		own = e.Session != o.Root && own || strings.HasPrefix(p.Message, event.RulePrefix)
	case *event.TurnStarted:
		if strings.HasPrefix(p.Message, event.RulePrefix) {
			m.ruled[e.Session], own = true, true
		}
	case *event.TurnFinished:
		delete(m.ruled, e.Session)
	}
	if own || !slices.Contains(m.types, e.Type) || !m.Watches(e.Session, o) {
		return "", false
	}
	at := m.Pattern.FindIndex(line)
	if at == nil {
		return "", false
	}
	return matches.Around(string(line), at[0]), true
}
