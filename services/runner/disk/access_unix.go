//go:build unix

package disk

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// aclAttribute is where Linux keeps a file's ACL.
	aclAttribute = "system.posix_acl_access"
	// maxAttribute is Linux's limit on a value, and on the list of names.
	maxAttribute = 64 << 10
)

// keepOwner gives f the owner and group of what it replaces, as far as this user may.
func keepOwner(f *os.File, old fs.FileInfo) {
	stat := old.Sys().(*syscall.Stat_t)
	if f.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = f.Chown(-1, int(stat.Gid))
	}
}

// keepAccess gives f the ACL and other extended attributes of the file that it replaces, as far as this user may.
func keepAccess(f, old *os.File) {
	from, to, buffer := int(old.Fd()), int(f.Fd()), make([]byte, maxAttribute)
	_ = unix.Fremovexattr(to, aclAttribute) // which the folder's default gave it
	size, _ := unix.Flistxattr(from, buffer)
	names := strings.Split(string(buffer[:max(size, 0)]), "\x00")
	slices.Sort(names)
	for _, name := range slices.Backward(names) { // user.* first, since the ACL may take away the right to set them
		if strings.HasPrefix(name, "security.") && name != "security.selinux" {
			continue // capabilities and signatures are for the old content
		}
		if size, err := unix.Fgetxattr(from, name, buffer); err == nil {
			_ = unix.Fsetxattr(to, name, buffer[:size], 0)
		}
	}
}
