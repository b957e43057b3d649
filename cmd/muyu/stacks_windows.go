package main

// offerStacks does nothing, since Windows has no signal to ask with.
func offerStacks() {}
