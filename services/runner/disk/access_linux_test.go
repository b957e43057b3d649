package disk

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// aclFor gives a named user some rights, and the group none.
func aclFor(rights uint32) []byte {
	const owner, named, group, mask, others, anyone = 1, 2, 4, 16, 32, ^uint32(0)
	acl, _ := binary.Append(nil, binary.LittleEndian, []uint32{
		2, owner | 6<<16, anyone, named | rights<<16, uint32(os.Getuid()), group, anyone, mask | 6<<16, anyone, others, anyone,
	})
	return acl
}

func TestAReplacedFileKeepsItsACLAndAttributes(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	own, plain := dir+"/own", dir+"/plain"
	err := errors.Join(os.WriteFile(own, nil, 0o600), os.WriteFile(plain, nil, 0o640),
		unix.Setxattr(own, aclAttribute, aclFor(6), 0), unix.Setxattr(own, "user.tag", []byte("木鱼"), 0),
		unix.Setxattr(dir, "system.posix_acl_default", aclFor(4), 0))
	if errors.Is(err, unix.ENOTSUP) {
		t.Skip("this file system has no ACLs")
	}
	for _, path := range []string{own, plain} {
		old, loading := Load(path)
		if err := errors.Join(err, loading, Replace(path, old, &File{Mode: old.Mode, Content: []byte("new")}, "id")); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range [][3]string{{own, aclAttribute, string(aclFor(6))}, {own, "user.tag", "木鱼"}, {plain, aclAttribute, ""}} {
		value := make([]byte, 100)
		size, _ := unix.Getxattr(c[0], c[1], value)
		if got := string(value[:max(size, 0)]); got != c[2] {
			t.Errorf("%s of %s is %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
