package keeper

import (
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func image(executable string) string { return executable }

// adoptOrphans has no means on macOS: launchd gets them, and members finds them by group or by tag.
func adoptOrphans() error { return nil }

// tidy kills what slipped away between two looks at the process table.
func (p *Pool) tidy() {
	sweep(func(tag string) bool { return strings.HasPrefix(tag, p.tag) })
}

// remains reports whether the command has left a process. With wait, it returns once none is left.
func (w *ward) remains(wait bool) bool {
	for pause := 5 * time.Millisecond; len(w.members()) > 0; pause = min(2*pause, 250*time.Millisecond) {
		if !wait {
			return true
		}
		time.Sleep(pause)
	}
	return false
}

func (w *ward) members() []entry {
	return family(processesSince(w.since.Add(-time.Second)), func(e entry) bool {
		return e.group == w.pid || tagOf(e.pid) == w.tag
	})
}

func processes() []entry { return processesSince(time.Time{}) }

func processesSince(t time.Time) []entry {
	const zombie = 5 // SZOMB in sys/proc.h
	var table []entry
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	for i := range all {
		p := &all[i]
		if p.Proc.P_stat != zombie && time.Unix(p.Proc.P_starttime.Unix()).After(t) {
			table = append(table, entry{int(p.Proc.P_pid), int(p.Eproc.Ppid), int(p.Eproc.Pgid)})
		}
	}
	return table
}

// environment has the arguments in front, separated in the same way.
func environment(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid) // not ours, if it cannot be read
	return data
}
