package main

import (
	"os"
	"runtime"
)

// useCores caps the cores of the process that args start. Each core costs a
// process memory and wake-ups, and only the runner's searches and scans gain
// from many. A GOMAXPROCS of the user's own stays in charge.
func useCores(args []string) {
	most, role := 2, ""
	if len(args) > 0 {
		role = args[0]
	}
	if role == "serve" && len(args) > 1 {
		role = args[1]
	}
	switch role {
	case "runner":
		return
	case "bus":
		most = 4
	case "agent", "tools", "supervisor", "run":
		most = 1
	}
	if os.Getenv("GOMAXPROCS") == "" && most < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(most)
	}
}
