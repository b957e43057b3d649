package config

// Web is the [web] section.
type Web struct{}

func defaultWeb() Web { return Web{} }

func (Web) check() error { return nil }
