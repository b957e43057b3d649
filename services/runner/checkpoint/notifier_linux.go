package checkpoint

import (
	"encoding/binary"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	heard = unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_DELETE_SELF
	zfs   = 0x2fc12fc1
)

// notifier is inotify, which queues a change before the call that makes it returns. It
// is read only when a scan begins; a library's goroutine could not tell that it has read all.
type notifier struct {
	fd, mounts int
	most       int // a share of the user's watches, whose editor needs some too
	buffer     []byte

	mu      sync.Mutex
	folders map[uint32]watched
	scan    int
}

// watched is a folder's name, and the last scan that found it there.
type watched struct {
	name string
	scan int
}

func newNotifier() *notifier {
	limit, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	most, _ := strconv.Atoi(strings.TrimSpace(string(limit))) // with none, every folder is entered
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	mounts, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		unix.Close(fd)
		return nil
	}
	return &notifier{fd: fd, mounts: mounts, most: most / 4, buffer: make([]byte, 8<<10), folders: map[uint32]watched{}}
}

// add watches a folder, unless it is on a file system that another computer may change, such as NFS or WSL's /mnt/c.
func (n *notifier) add(folder, name string) (ok, known bool) {
	var system unix.Statfs_t
	local := []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs}
	if unix.Statfs(folder, &system) != nil || !slices.Contains(local, uint32(system.Type)) {
		return false, false
	}
	watch, err := unix.InotifyAddWatch(n.fd, folder, heard|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if err != nil {
		return false, false
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	was, known := n.folders[uint32(watch)]
	if !known && len(n.folders) >= n.most {
		_, _ = unix.InotifyRmWatch(n.fd, uint32(watch)) // it goes with the notifier at the latest
		return false, false
	} else if known && was.scan == n.scan && was.name != name {
		name = anywhere
	}
	n.folders[uint32(watch)] = watched{name, n.scan}
	return true, known
}

// anywhere is the name of a folder that is mounted in two places.
const anywhere = ""

// drain tells w of each folder in which something has happened, and reports whether those are all.
func (n *notifier) drain(w *witness) (all bool) {
	remounted, err := unix.Poll([]unix.PollFd{{Fd: int32(n.mounts), Events: unix.POLLPRI}}, 0)
	all, n.scan = remounted == 0 && err == nil, n.scan+1
	// A busy job may fill the queue as fast as it is read, so only what is there now is taken.
	queued, err := unix.IoctlGetInt(n.fd, unix.TIOCINQ)
	for queued > 0 {
		size, err := unix.Read(n.fd, n.buffer)
		if err != nil {
			return false
		}
		queued -= size
		for events := n.buffer[:size]; len(events) > 0; {
			watch, mask := binary.NativeEndian.Uint32(events), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(events[12:])
			all = n.hear(watch, mask, unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end]), w) && all
			events = events[end:]
		}
	}
	return all && err == nil
}

// hear reports false for an event that may concern any folder.
func (n *notifier) hear(watch, mask uint32, name string, w *witness) bool {
	folder, known := n.folders[watch]
	if mask&unix.IN_IGNORED != 0 {
		delete(n.folders, watch)
	}
	if known && mask != unix.IN_CLOSE_WRITE { // that tells only that there may have been a change, at any time
		w.heard[path.Join(folder.name, name)] = true
	}
	switch {
	case !known:
		return mask&unix.IN_Q_OVERFLOW == 0
	case folder.name == anywhere, mask&unix.IN_ISDIR != 0 && mask&unix.IN_MOVE != 0, name == ".gitignore", name == ".ignore", name == ".git":
		return false
	case mask&unix.IN_ISDIR != 0:
		w.stir(path.Join(folder.name, name))
	default:
		w.stir(folder.name)
	}
	return true
}

func (n *notifier) close() {
	unix.Close(n.fd)
	unix.Close(n.mounts)
}
