package main

import "fmt"

// target is one figure that Muyu must reach.
type target struct {
	name, work string
	benchmark  string
	sources    []*source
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
	from := func(sources ...*source) []*source { return sources }
	e2e, browser := from(goBenchmarks("./e2e")), from(browserBenchmarks())
	memory, flood := from(trial(memory).through(ways())), from(trial(flood).through(ways()))
	checkpoint := from(goBenchmarks("./services/runner/checkpoint"))
	test := func(name string) []*source {
		return from(check("test", "go", "test", "./e2e", "-count=1", "-run", "^"+name+"$"))
	}
	return []target{
		{"Step", "Step p50, 100 steps", "Step", from(steps(100, "full").through(ways())), timesFloor, 4, each},
		{"LongStep", "Step p50, 1,000 steps", "LongStep", from(steps(1000, "full").through(ways())), timesFloor, 4.5, each},
		{"AutoStep", "The same in mode `auto`", "AutoStep", from(steps(1000, "auto").through(ways())), timesFloor, 5.5, each},
		{"Sandbox", "What the sandbox adds to a command", "Sandbox", from(goBenchmarks("./shared/sandbox")), timesFloor, 1, total},
		{"Cold", "Launch to first request, no stack running", "Cold", from(trial(cold).through(ways()[:1])), timesFloor, 90, total},
		{"Attached", "The same, stack running", "Attached", from(trial(attached).through(ways())), timesFloor, 25, total},
		{"Memory", "Peak PSS of all processes, 1,000 steps", "Memory", memory, "MB", 75, each},
		{"Request", "First request, all tools", "Memory", memory, "KB", 9, each},
		{"Flood", "1 GB of output", "Flood", flood, timesPipeline, 1.3, each},
		{"FloodMemory", "Memory that it adds", "Flood", flood, "MB", 10, each},

		{"Appends", "Acknowledged appends, 64 writers", "Appends", e2e, "events/s", 30_000, rate},
		{"Delivery", "Append to SSE client, p99, 100 clients and one frozen", "CommitToClient", e2e, "p99-ms", 10, total},
		{"Replay", "Replay of 50,000 events", "Replay", e2e, "events/s", 200_000, rate},
		{"Start", "Start with 1,000,000 events stored", "Start", e2e, "x-empty", 1.2, each},
		{"Ledger", "Their ledger, slowest report", "Ledger", e2e, "ms", 50, total},
		{"List", "Their session list", "SessionList", e2e, "ms", 50, total},
		{"Search", "Their slowest search", "Search", e2e, "ms", 50, total},
		{"Rebuild", "Rebuild of all their projections", "Rebuild", e2e, "s", 20, total},
		{"AtOnce", "CPU for a step, 50 sessions at once", "SessionsAtOnce", e2e, "x-one-session", 1.5, each},
		{"Port", "Added to the first token by the adapter's port, 100 KB request", "FirstToken", e2e, "ms", 1, total},
		{"Grep", "Slowest `grep` or `glob` over Go's source", "Grep", e2e, "x-ripgrep", 2, each},
		{"Checkpoint", "Whole scan of 50,000 unchanged files", "Checkpoint", checkpoint, "ms", 300, total},
		{"HTML", "HTML to Markdown, median real page", "HTML", from(goBenchmarks("./services/tools/page"), e2e[0]), "ms", 8, total},
		{"Proof", "Proof of work, worst case", "ProofOfWork", from(goBenchmarks("./services/adapter/deepseekweb/pow")), "ms", 45, total},
		{"Paint", "Dashboard's first paint, gzipped", "DashboardSize", browser, "KB", 150, each},
		{"Open", "Open a session of 5,000 messages", "DashboardOpen", browser, "ms", 1000, total},
		{"Idle", "Idle stack", "Idle", e2e, "%-of-a-core", 0.5, each},

		{"Incomplete", "Nothing runs from an incomplete reply", "Incomplete", test("TestNothingRunsFromAnIncompleteReply"), "failures", 0, each},
		{"Outlive", "No process outlives a SIGKILL, even with `setsid`", "Outlive", test("TestNothingOutlivesItsCommand"), "failures", 0, each},
		{"Kills", "500 SIGKILLs during work", "Kills", from(check("chaos", "scripts/chaos")), "failures", 0, each},
	}
}
