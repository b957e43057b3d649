package keeper

import (
	"cmp"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Once a command has written floodSize, its pipe is made that large, and is left to fill for floodPause after a short read.
	floodSize  = 1 << 20
	floodPause = 100 * time.Microsecond
	// closeCheckMS is how soon a read notices that the pipe was closed under it.
	closeCheckMS = 500
)

// drain reads a pipe that Go's poller does not watch. The poller would wake a
// thread for each of the command's writes, which slows a flood by half.
type drain struct {
	io.Closer
	control     func(func(fd uintptr)) error
	total       int64
	wide, pause bool
}

func outputPipe() (io.ReadCloser, *os.File, error) {
	var fds [2]int
	if err := unix.Pipe2(fds[:], unix.O_CLOEXEC); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	r := os.NewFile(uintptr(fds[0]), "output")
	raw, _ := r.SyscallConn() // it fails only for a nil file
	return &drain{Closer: r, control: raw.Control}, os.NewFile(uintptr(fds[1]), "output"), nil
}

func (d *drain) Read(b []byte) (n int, err error) {
	if d.pause {
		_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(floodPause))), nil) // time.Sleep would take a millisecond
	}
	for ready := 0; ready <= 0; {
		closed := d.control(func(fd uintptr) {
			if ready, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, closeCheckMS); ready <= 0 {
				return
			}
			n, err = unix.Read(int(fd), b)
			if d.total < floodSize && d.total+int64(n) >= floodSize {
				_, narrow := unix.FcntlInt(fd, unix.F_SETPIPE_SZ, floodSize)
				d.wide = narrow == nil
			}
		})
		if closed != nil {
			return 0, closed
		}
	}
	if n <= 0 {
		return 0, cmp.Or(err, io.EOF)
	}
	d.total, d.pause = d.total+int64(n), d.wide && n < len(b)
	return n, nil
}
