package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Most of Muyu's processes keep about 1 MB alive, and Go's default lets each
// gather 4 MB before it collects. So they collect sooner while that is cheap,
// and at Go's own pace while they allocate hard.
const (
	thriftyPercent, usualPercent = 50, 100
	// The collector's share of one core, below and above which the pace changes.
	cheap, costly = 0.01, 0.05
	paceWindow    = 100 * time.Millisecond
)

// pacer looks at the collector's work after each of its cycles, so it costs an idle process nothing.
type pacer struct {
	percent int
	since   time.Time
	spent   float64 // seconds, up to since
}

// paceHeap leaves a GOGC of the user's own in charge.
func paceHeap() {
	runtime.MemProfileRate = 0 // NATS links the profiler, which turns its sampling on
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(thriftyPercent)
		pacer{percent: thriftyPercent, since: time.Now()}.awaitCycle()
	}
}

func (p pacer) awaitCycle() { runtime.AddCleanup(new(*byte), pacer.adjust, p) }

func (p pacer) adjust() {
	if window := time.Since(p.since); window >= paceWindow {
		total := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}}
		metrics.Read(total)
		next := pacer{since: time.Now(), spent: total[0].Value.Float64()}
		next.percent = paceFor(p.percent, (next.spent-p.spent)/window.Seconds())
		if next.percent != p.percent {
			debug.SetGCPercent(next.percent)
		}
		p = next
	}
	p.awaitCycle()
}

func paceFor(percent int, share float64) int {
	switch {
	case share > costly:
		return usualPercent
	case share < cheap:
		return thriftyPercent
	}
	return percent
}
