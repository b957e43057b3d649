package config

import (
	"errors"

	"github.com/muyu-harness/muyu/shared/event"
)

// Budget is the [budget] section: what each turn of a new session may use.
type Budget struct {
	event.Budget
	// MaxRepeats is how often in a row the same calls may give the same results. Zero is no limit.
	MaxRepeats int `toml:"max_repeats"`
}

func defaultBudget() Budget { return Budget{MaxRepeats: 5} }

func (b Budget) check() error {
	return errors.Join(
		within("budget.max_steps", b.Steps, 0, 1e9), within("budget.max_seconds", b.Seconds, 0, 1e9),
		within("budget.max_usd", b.USD, 0, 1e9), within("budget.max_repeats", b.MaxRepeats, 0, 1_000_000),
	)
}
