package keeper

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"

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
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 20 {
			// One that has ended and awaits its parent has no tag, and would make its group pass for a stranger's.
			if threads, memory := string(fields[17]), string(fields[20]); memory == "0" && (threads == "1" || threads == "0") {
				continue
			}
			parent, _ := strconv.Atoi(string(fields[1]))
			group, _ := strconv.Atoi(string(fields[2]))
			table = append(table, entry{pid, parent, group})
		}
	}
	return table
}

// execWait is how long a process may take to get through execve.
const execWait = time.Second

// environment waits for a process that is inside execve, where it has a program and as yet no environment.
func environment(pid int) []byte {
	dir := "/proc/" + strconv.Itoa(pid)
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		arguments, _ := os.ReadFile(dir + "/cmdline")
		data, err := os.ReadFile(dir + "/environ") // not ours, if it cannot be read
		if len(data) > 0 || err != nil || time.Since(start) > execWait {
			return data
		}
		after, _ := os.ReadFile(dir + "/cmdline")
		if _, err := os.Readlink(dir + "/exe"); err != nil || len(arguments) > 0 && bytes.Equal(arguments, after) {
			return nil // it has ended, is the kernel's, or really has none
		}
	}
}
