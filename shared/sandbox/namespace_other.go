//go:build !linux

package sandbox

import "os/exec"

// Prepare readies the start of a process that will call [Confiner.Start]. Only Linux needs it.
func Prepare(*exec.Cmd) {}

func namespacesAllowed() bool { return false }

func landlockABI() int { return 0 }
