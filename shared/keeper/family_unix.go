//go:build unix

package keeper

import (
	"bytes"
	"slices"
	"strings"
	"syscall"
	"time"
)

// tagVariable marks a command's processes, for when their keeper is gone too.
const tagVariable = "KEPT_BY_MUYU"

// entry is a live process.
type entry struct{ pid, parent, group int }

// family returns the processes that root picks, their descendants, and all
// that share a process group with one of those. A command starts its own
// session, and no group spans two sessions, so none of them is a stranger.
func family(table []entry, root func(entry) bool) []entry {
	var found []entry
	pids, groups := map[int]bool{}, map[int]bool{}
	for pick := root; ; pick = func(e entry) bool { return pids[e.parent] || groups[e.group] } {
		before := len(found)
		for _, e := range table {
			if !pids[e.pid] && e.group > 1 && pick(e) {
				found, pids[e.pid], groups[e.group] = append(found, e), true, true
			}
		}
		if len(found) == before {
			return found
		}
	}
}

// targets names the groups of a family as kill(2) takes them. A signal to a
// group also reaches children that were forked since the table was read.
func targets(members []entry) []int {
	var groups []int
	for _, e := range members {
		// Between fork and setsid, a child is still in its parent's group.
		if e.group != syscall.Getpgrp() {
			groups = append(groups, -e.group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func tagOf(pid int) string {
	for variable := range bytes.SplitSeq(environment(pid), []byte{0}) {
		if tag, ok := bytes.CutPrefix(variable, []byte(tagVariable+"=")); ok {
			return string(tag)
		}
	}
	return ""
}

// sweep kills the processes whose tag matches, and their families. It takes two
// empty looks to end, since one misses a child whose parent forks and exits meanwhile.
func sweep(match func(tag string) bool) {
	for start, empty := time.Now(), 0; empty < 2 && time.Since(start) < KillLimit; {
		table, tagged := processes(), map[int]bool{}
		for _, e := range table {
			tagged[e.pid] = match(tagOf(e.pid))
		}
		groups := targets(family(table, func(e entry) bool {
			// A group with an untagged leader is a stranger's, such as an editor that was lent a command's environment.
			ours, led := tagged[e.group]
			return tagged[e.pid] && (ours || !led)
		}))
		if empty++; len(groups) == 0 {
			continue
		}
		for _, group := range groups {
			_ = syscall.Kill(group, syscall.SIGKILL) // it may have ended since
		}
		empty = 0
		time.Sleep(10 * time.Millisecond)
	}
}

// Sweep kills what the commands of the owner's earlier pools left, when their keepers died with them.
func (p *Pool) Sweep() {
	sweep(func(tag string) bool { return strings.HasPrefix(tag, p.owner) && !strings.HasPrefix(tag, p.tag) })
}
