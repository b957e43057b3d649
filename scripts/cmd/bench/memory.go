package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// watchMemory samples all processes of the binary until peak is called, which gives
// their largest total proportional set size in MB. It needs Linux's /proc.
func watchMemory(binary string) (peak func() float64) {
	stop, result := make(chan struct{}), make(chan int)
	go func() {
		for most := 0; ; {
			select {
			case <-time.After(100 * time.Millisecond):
				most = max(most, kibibytes(binary))
			case <-stop:
				result <- most
				return
			}
		}
	}()
	return func() float64 {
		close(stop)
		return float64(<-result) * 1024 / 1e6
	}
}

func kibibytes(binary string) (total int) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		if exe, _ := os.Readlink(dir + "/exe"); exe == binary {
			rollup, _ := os.ReadFile(dir + "/smaps_rollup")
			_, pss, _ := strings.Cut(string(rollup), "\nPss:")
			var size int
			_, _ = fmt.Sscan(pss, &size) // 0 for a process that has just ended
			total += size
		}
	}
	return total
}
