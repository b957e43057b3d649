//go:build !linux

package sandbox

import "os/exec"

// Prepare readies the start of a process that will call [Policy.Start]. Only Linux needs it.
func Prepare(*exec.Cmd) {}

func namespacesAllowed() bool { return false }
