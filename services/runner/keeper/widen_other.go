//go:build !linux

package keeper

// Widen reports that the output's pipe cannot be made larger here.
func (*Process) Widen(int) bool { return false }
