package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Prepare readies the start of a process that will call [Confiner.Start]; call it after setting SysProcAttr.
// That process should start no unconfined command: in its user namespace, sudo would not work.
func Prepare(cmd *exec.Cmd) {
	if namespacesAllowed() {
		if cmd.SysProcAttr == nil {
			cmd.SysProcAttr = &syscall.SysProcAttr{}
		}
		allowMounting(cmd.SysProcAttr)
	}
}

// allowMounting gives an ordinary user's process a user namespace, which a Go program cannot enter once it runs.
func allowMounting(attr *syscall.SysProcAttr) {
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_NET_ADMIN}
	}
}

// probeNamespaces has a child make a mount namespace and change a mount in it. The
// child then runs a path that cannot exist, so that only this error means success.
var probeNamespaces = sync.OnceValue(func() bool {
	attr := &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS}
	allowMounting(attr)
	_, err := syscall.ForkExec("/dev/null/probe", nil, &syscall.ProcAttr{Sys: attr})
	return errors.Is(err, unix.ENOTDIR)
})

func namespacesAllowed() bool { return landlockABI() >= abiRename && probeNamespaces() }

// view is a set of namespaces that does what Landlock cannot: it protects paths inside the workspace,
// stops changes to modes and times outside it, and gives commands terminals and shared memory of their own.
type view struct{ mounts, network, root *os.File }

// makeView moves the calling thread into a new view.
func (p Policy) makeView(writable, sockets []string, ownSharedMemory bool) (v view, err error) {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return v, os.NewSyscallError("unshare", err)
	}
	// Nothing that follows may reach the system's own mounts.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return v, os.NewSyscallError("mount", err)
	}
	if err := errors.Join(mountReadOnlyExcept(writable), p.mountCovers(sockets, ownSharedMemory)); err != nil {
		return v, err
	}
	if p.Offline {
		if v.network, err = makeLoneNetwork(); err != nil {
			return v, err
		}
	}
	if v.root, err = os.OpenFile("/", unix.O_PATH, 0); err == nil {
		v.mounts, err = os.Open("/proc/thread-self/ns/mnt")
	}
	return v, err
}

// mountReadOnlyExcept makes each writable folder a mount, which also keeps it from being moved aside.
func mountReadOnlyExcept(writable []string) error {
	trees := make([]int, len(writable))
	for i, folder := range writable {
		fd, err := openExactly(folder)
		if err == nil {
			trees[i], err = unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
			unix.Close(fd)
		}
		if err != nil {
			return &os.PathError{Op: "open", Path: folder, Err: err}
		}
		defer unix.Close(trees[i])
	}
	err := makeReadOnly("/")
	for i, folder := range writable {
		err = errors.Join(err, os.NewSyscallError("move_mount", unix.MoveMount(trees[i], "", unix.AT_FDCWD, folder, unix.MOVE_MOUNT_F_EMPTY_PATH)))
	}
	return err
}

func makeReadOnly(path string) error {
	return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
}

func (p Policy) mountCovers(sockets []string, ownSharedMemory bool) (err error) {
	mount := func(source, target, kind string, flags uintptr, options string) {
		if cause := unix.Mount(source, target, kind, flags, options); cause != nil && (cause != unix.ENOENT || !slices.Contains(sockets, target)) {
			err = errors.Join(err, &os.PathError{Op: "mount", Path: target, Err: cause})
		}
	}
	for _, path := range p.Git.ReadOnly {
		if filepath.Base(path) == "hooks" && holder(p.roots(), path) != "" {
			_ = os.Mkdir(path, 0o750) // or a command could bring its own
		}
		if _, cause := os.Stat(path); cause == nil {
			mount(path, path, "", unix.MS_BIND|unix.MS_REC, "")
			err = errors.Join(err, makeReadOnly(path))
		}
	}
	for _, path := range slices.Concat(sockets, p.Hidden) {
		switch info, cause := os.Stat(path); {
		case cause != nil:
		case info.IsDir():
			mount("tmpfs", path, "tmpfs", unix.MS_RDONLY, "mode=0")
		case info.Mode()&os.ModeSocket != 0:
			mount(os.DevNull, path, "", unix.MS_BIND, "")
		}
	}
	if p.Npmrc != "" && exists(npmrc()) { // Yarn and Bun read it whatever the environment says
		mount(p.npmrcCopy(), npmrc(), "", unix.MS_BIND, "")
	}
	mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666")
	if ownSharedMemory {
		mount("tmpfs", sharedMemory, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "")
	}
	return err
}

// makeLoneNetwork moves the calling thread to a network with only a loopback, so that tests can still serve themselves.
func makeLoneNetwork() (*os.File, error) {
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		return nil, os.NewSyscallError("unshare", err)
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	defer unix.Close(socket)
	loopback, _ := unix.NewIfreq("lo") // fails only for a long name
	loopback.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback); err != nil {
		return nil, os.NewSyscallError("ioctl", err)
	}
	return os.Open("/proc/thread-self/ns/net")
}

// enter moves the calling thread into the view, if there is one.
func (v view) enter() error {
	if v.mounts == nil {
		return nil
	}
	// Entering resets the root folder, which would undo a chroot that Muyu runs in.
	err := errors.Join(unix.Unshare(unix.CLONE_FS), unix.Setns(int(v.mounts.Fd()), unix.CLONE_NEWNS), unix.Fchdir(int(v.root.Fd())), unix.Chroot("."))
	if v.network != nil {
		err = errors.Join(err, unix.Setns(int(v.network.Fd()), unix.CLONE_NEWNET))
	}
	return os.NewSyscallError("setns", err)
}

func (v view) close() {
	v.mounts.Close()
	v.network.Close()
	v.root.Close()
}
