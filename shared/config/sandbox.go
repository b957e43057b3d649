package config

// Sandbox is the [sandbox] section.
type Sandbox struct {
	Offline bool `toml:"offline"`
}
