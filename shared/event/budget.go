package event

import (
	"cmp"
	"errors"
)

// Budget limits one turn, with its subagents. Zero is no limit. A turn that is
// continued after a pause has the whole budget again.
type Budget struct {
	Steps   int     `json:"max_steps,omitempty" toml:"max_steps"` // requests to the model, retries included
	Seconds int     `json:"max_seconds,omitempty" toml:"max_seconds"`
	USD     float64 `json:"max_usd,omitempty" toml:"max_usd"`
}

// Check refuses limits that mean nothing.
func (b Budget) Check() error {
	if b.Steps < 0 || b.Seconds < 0 || b.Seconds > 1e9 || !(b.USD >= 0 && b.USD <= 1e9) {
		return errors.New("max_steps, max_seconds and max_usd must be from 0, for no limit, to 1000000000")
	}
	return nil
}

// Or takes from other each limit that b lacks.
func (b Budget) Or(other Budget) Budget {
	return Budget{cmp.Or(b.Steps, other.Steps), cmp.Or(b.Seconds, other.Seconds), cmp.Or(b.USD, other.USD)}
}
