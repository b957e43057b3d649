package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// A thread's own heap shows as a writable mapping and a reserved one that together fill an aligned 64 MiB.
func TestSQLiteHasOneHeapWhicheverThreadCallsIt(t *testing.T) {
	const arena = 64 << 20
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", newStack(t).up().service("bus").PID))
	if err != nil {
		t.Fatal(err)
	}
	var previous uint64
	for line := range strings.Lines(string(maps)) {
		var from, to uint64
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &access); err != nil {
			t.Fatal(err)
		}
		// Go's own heap is laid out alike, but begins with 4 MiB.
		if access == "---p" && previous%arena == 0 && to-previous == arena && from-previous < 4<<20 {
			t.Errorf("a thread has a heap of its own at %x", previous)
		}
		previous = from
	}
}
