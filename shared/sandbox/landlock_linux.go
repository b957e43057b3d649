package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The versions of Landlock's interface that brought each limit.
const (
	abiRename      = 2
	abiTruncate    = 3
	abiIoctl       = 5
	abiScopes      = 6
	abiUnixSockets = 9
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileRights are those that apply to what is not a folder.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	allRights   = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX<<1 - 1
	writeRights = allRights &^ (unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR)
)

// landlockABI is 0 where there is no Landlock.
var landlockABI = sync.OnceValue(func() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
})

// ruleset is a list of what is allowed; all else that the kernel can refuse is refused.
// It uses the system calls directly, because go-landlock follows links and cannot add to a ruleset later.
type ruleset struct {
	fd      int
	handled uint64
}

func newRuleset(have int) (ruleset, error) {
	since := func(abi int, bits uint64) uint64 {
		if have < abi {
			return 0
		}
		return bits
	}
	attr := unix.LandlockRulesetAttr{
		Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1 | since(abiTruncate, unix.LANDLOCK_ACCESS_FS_TRUNCATE) |
			since(abiIoctl, unix.LANDLOCK_ACCESS_FS_IOCTL_DEV) | since(abiUnixSockets, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX),
		Scoped: since(abiScopes, unix.LANDLOCK_SCOPE_SIGNAL|unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET),
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return ruleset{fd: -1}, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	return ruleset{int(fd), attr.Handled_access_fs}, nil
}

// allow grants rights at and below each path. One that is gone, out of reach or a link simply stays refused.
func (r ruleset) allow(rights uint64, paths ...string) {
	for _, path := range paths {
		if fd, err := openExactly(path); err == nil {
			if r.allowOpen(rights, fd) == unix.EINVAL {
				r.allowOpen(rights&fileRights, fd)
			}
			unix.Close(fd)
		}
	}
}

// openExactly follows no link, since a running job may have put one in the way after the path was judged.
func openExactly(path string) (fd int, err error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func (r ruleset) allowOpen(rights uint64, fd int) unix.Errno {
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	return errno
}

// allowReadingAround lets all in folder be read but the hidden paths. Landlock has
// no exceptions, so it grants their siblings.
func (r ruleset) allowReadingAround(folder string, hidden []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch {
		case slices.Contains(hidden, path) || entry.Type()&os.ModeSymlink != 0:
		case !entry.IsDir():
			r.allow(readRights&fileRights, path)
		case slices.ContainsFunc(hidden, func(secret string) bool { return within(path, secret) }):
			r.allowReadingAround(path, hidden)
		default:
			r.allow(readRights, path)
		}
	}
}

// restrictThread binds the calling thread, and all that it starts, for good.
func (r ruleset) restrictThread() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	// Root would otherwise read other processes' environments. It keeps what it needs in a workspace
	// that another user owns, as in a container; Landlock holds whatever the capabilities.
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	kept := sets[0].Permitted & (1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER)
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	if err := unix.Capset(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capset", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r.fd), 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}
