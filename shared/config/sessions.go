package config

// Sessions is the [sessions] section.
type Sessions struct{}

func (Sessions) check() error { return nil }
