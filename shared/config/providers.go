package config

// Providers is the [providers] section.
type Providers map[string]struct{}

func (Providers) check() error { return nil }
