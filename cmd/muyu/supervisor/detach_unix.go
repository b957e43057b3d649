//go:build unix

package supervisor

import "syscall"

// Detached puts a process out of reach of the terminal and its Ctrl-C.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
