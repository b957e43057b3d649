package config

// Undo is the [undo] section.
type Undo struct{}

func defaultUndo() Undo { return Undo{} }

func (Undo) check() error { return nil }
