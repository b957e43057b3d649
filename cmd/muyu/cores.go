package main

import (
	"os"
	"runtime"
)

// useCores caps the cores of this process. Each core costs a
// process memory and wake-ups, and only the runner's searches and scans gain
// from many. A GOMAXPROCS of the user's own stays in charge.
func useCores(role string) {
	most := 2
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
