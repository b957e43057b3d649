package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Most of Muyu's processes keep about 1 MB alive. Go's default lets each gather
// 4 MB before it collects, which is wasteful in a task and too often in a flood
// of events. So the collector's pace follows what it costs.
const (
	thrifty, usual, lavish = 50, 100, 400 // as GOGC
	// The collector's share of one core.
	cheap, costly = 0.01, 0.05
	// smallHeap is the most that may be alive at the lavish pace, which takes five times as much.
	smallHeap  = 8 << 20
	paceWindow = 100 * time.Millisecond
)

func paceFor(percent int, share float64, live uint64) int {
	switch {
	case share < cheap:
		return thrifty
	case live > smallHeap && percent == lavish, share > costly && percent == thrifty:
		return usual
	case live <= smallHeap && share > costly:
		return lavish
	}
	return percent
}

// pacer looks at the collector's work after each of its cycles, so it costs an idle process nothing.
type pacer struct {
	percent int
	since   time.Time
	spent   float64 // seconds, up to since
}

// paceHeap leaves a GOGC of the user's own in charge.
func paceHeap(lasting bool) {
	runtime.MemProfileRate = 0 // NATS links the profiler, which turns its sampling on
	if os.Getenv("GOGC") == "" {
		first := lavish // a short command is over before its first collection
		if lasting {
			first = thrifty
		}
		debug.SetGCPercent(first)
		pacer{percent: first, since: time.Now()}.awaitCycle()
	}
}

func (p pacer) awaitCycle() { runtime.AddCleanup(new(*byte), pacer.adjust, p) }

func (p pacer) adjust() {
	if window := time.Since(p.since); window >= paceWindow {
		now := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}, {Name: "/gc/heap/live:bytes"}}
		metrics.Read(now)
		next := pacer{since: time.Now(), spent: now[0].Value.Float64()}
		next.percent = paceFor(p.percent, (next.spent-p.spent)/window.Seconds(), now[1].Value.Uint64())
		if next.percent != p.percent {
			debug.SetGCPercent(next.percent)
		}
		p = next
	}
	p.awaitCycle()
}
