package config

// Sessions is the [sessions] section.
type Sessions struct {
	// KeepDays is how long an unused session is kept. Zero is for ever.
	KeepDays int `toml:"keep_days"`
}

func (s Sessions) check() error { return within("sessions.keep_days", s.KeepDays, 0, 36_500) }
