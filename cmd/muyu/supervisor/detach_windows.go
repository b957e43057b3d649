package supervisor

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// Detached puts a process out of reach of the terminal and its Ctrl-C.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}
