package main

import "fmt"

// target is one figure that Muyu must reach.
type target struct {
	name, work string
	benchmark  string
	run        runner
	unit       string
	must       float64
	kind       kind
}

// kind says what a figure may do when the input is ten times as large, and so
// may cost twelve times the time.
type kind int

const (
	total kind = iota // the cost of the whole input
	each              // the cost of one part, a ratio, or memory
	rate              // parts in a second, so more is better
)

func (t target) holds(value float64) bool {
	if t.kind == rate {
		return value >= t.must
	}
	return value <= t.must
}

func (t target) scales(small, large float64) bool {
	switch {
	case t.holds(large):
		return true
	case t.kind == total:
		return large <= 12*small
	case t.kind == rate:
		return large >= small/1.2
	}
	return large <= 1.2*small
}

func (t target) goal() string { return fmt.Sprint(t.must, " ", t.unit) }

func targets() []target {
	return []target{
		{"Step", "Step p50, 100 steps", "Step", steps(100, "full").through(ways()), timesFloor, 4, each},
		{"LongStep", "Step p50, 1,000 steps", "LongStep", steps(1000, "full").through(ways()), timesFloor, 4.5, each},
		{"SandboxStep", "The same in mode `auto`", "SandboxStep", steps(1000, "auto").through(ways()), timesFloor, 5.5, each},
		{"Cold", "Launch to first request, no stack running", "Cold", trial(cold).through(ways()[:1]), timesFloor, 90, total},
		{"Attached", "The same, stack running", "Attached", trial(attached).through(ways()), timesFloor, 25, total},
		{"Memory", "Peak PSS of all processes, 1,000 steps", "Memory", trial(memory).through(ways()), "MB", 75, each},
		{"Request", "First request, all tools", "Memory", trial(memory).through(ways()), "KB", 9, each},
		{"Flood", "1 GB of output", "Flood", trial(flood).through(ways()), timesPipeline, 1.3, each},
		{"FloodMemory", "Memory that it adds", "Flood", trial(flood).through(ways()), "MB", 10, each},
	}
}
