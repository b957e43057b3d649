//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// family is all that descends from this process, and the only source of the
// pids that get a signal. As a subreaper, this process inherits every orphan,
// so nothing that Muyu starts can leave the family.
type family struct {
	mu       sync.Mutex
	children map[int]bool // those that this process started, and waits for
}

// process is a live member of the family.
type process struct {
	pid, parent int
	command     string // less the program's folder
	orphan      bool   // it, or one above it, has outlived its parent
}

func (p process) String() string { return fmt.Sprintf("%.80q (pid %d)", p.command, p.pid) }

// signal ignores a failure, which means that the process has ended.
func (p process) signal(s syscall.Signal) { _ = syscall.Kill(p.pid, s) }

// child is a process that this one started.
type child struct {
	process
	ended chan struct{}
	err   error // once it has ended
}

func (c *child) over() bool {
	select {
	case <-c.ended:
		return true
	default:
		return false
	}
}

func newFamily() (*family, error) {
	return &family{children: map[int]bool{}}, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
}

func (f *family) start(cmd *exec.Cmd) (*child, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &child{process: process{pid: cmd.Process.Pid, command: strings.Join(cmd.Args[1:], " ")}, ended: make(chan struct{})}
	f.children[c.pid] = true
	go func() {
		c.err = cmd.Wait()
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.children, c.pid)
		close(c.ended)
	}()
	return c, nil
}

// members lists the family, parents first, and buries the orphans that have ended.
func (f *family) members() []process {
	f.mu.Lock()
	defer f.mu.Unlock()
	self, below := os.Getpid(), map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat := readProc(pid, "stat") // the state and the parent follow the name, which may hold anything
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
			parent, _ := strconv.Atoi(string(fields[1]))
			if parent == self && !f.children[pid] {
				if buried, err := syscall.Wait4(pid, nil, syscall.WNOHANG, nil); buried == pid || errors.Is(err, syscall.ECHILD) {
					continue
				}
			}
			below[parent] = append(below[parent], pid)
		}
	}
	all := []process{{pid: self}}
	for i := 0; i < len(all); i++ {
		for _, pid := range below[all[i].pid] {
			args := strings.Split(strings.TrimSuffix(string(readProc(pid, "cmdline")), "\x00"), "\x00")
			args[0] = args[0][strings.LastIndexByte(args[0], '/')+1:]
			all = append(all, process{pid, all[i].pid, strings.Join(args, " "), all[i].orphan || i == 0 && !f.children[pid]})
		}
	}
	return all[1:]
}

func (f *family) find(wanted func(process) bool) []process {
	return slices.DeleteFunc(f.members(), func(p process) bool { return !wanted(p) })
}

// readProc gives nothing for a process that has ended.
func readProc(pid int, name string) []byte {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return data
}
