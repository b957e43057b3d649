package config

// Undo is the [undo] section.
type Undo struct {
	// StoreMB bounds the checkpoints of all folders together. The oldest go first.
	StoreMB int64 `toml:"store_mb"`
}

func defaultUndo() Undo { return Undo{StoreMB: 1024} }

func (u Undo) check() error { return within("undo.store_mb", u.StoreMB, 1, 1<<20) }
