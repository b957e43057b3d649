package keeper

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// image is the running binary even after its file is replaced, perhaps by a confined command.
func image(string) string { return "/proc/self/exe" }

func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// tidy has nothing to do: no process escapes a subreaper.
func (*Pool) tidy() {}

// remains reports whether the command has left a process. With wait, it returns once none is left.
func (*ward) remains(wait bool) bool {
	options := syscall.WNOHANG
	if wait {
		options = 0
	}
	for {
		if pid, err := syscall.Wait4(-1, nil, options, nil); pid == 0 || errors.Is(err, syscall.ECHILD) {
			return pid == 0
		}
	}
}

func (*ward) members() []entry {
	self := os.Getpid()
	return family(processes(), func(e entry) bool { return e.parent == self })
}

func processes() []entry {
	var table []entry
	files, _ := os.ReadDir("/proc")
	for _, file := range files {
		pid, err := strconv.Atoi(file.Name())
		if err != nil {
			continue
		}
		// The name, in brackets, may hold anything. State, parent and group follow it.
		stat, _ := os.ReadFile("/proc/" + file.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 2 {
			parent, _ := strconv.Atoi(string(fields[1]))
			group, _ := strconv.Atoi(string(fields[2]))
			table = append(table, entry{pid, parent, group})
		}
	}
	return table
}

func environment(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ") // not ours, if it cannot be read
	return data
}
