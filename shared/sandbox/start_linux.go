package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

const sharedMemory = "/dev/shm"

func (p Policy) supported() error {
	switch abi := landlockABI(); {
	case abi < abiRename:
		return errors.New("the sandbox needs Linux 5.19 or later, with Landlock enabled")
	case p.Offline && !p.Namespaces && abi < abiTCP:
		return errors.New("offline needs namespaces, or Linux 6.7 or later")
	}
	return nil
}

func (p Policy) gaps() (gaps []string) {
	add := func(applies bool, gap string) {
		if applies {
			gaps = append(gaps, gap)
		}
	}
	abi := landlockABI()
	add(!p.Namespaces, "namespaces are not allowed here, so commands can change .git/hooks, .git/config, /dev/shm, and the owner, mode and times of your files")
	add(!p.Namespaces && abi < abiTruncate, "commands can truncate files outside the workspace (fixed in Linux 6.2)")
	add(!p.Namespaces && p.Offline && abi < abiUDP, "offline stops only plain TCP")
	add(!p.Namespaces && p.Offline && abi >= abiUDP, "offline stops only plain TCP and UDP")
	add(abi < abiScopes, "commands can signal your other processes and reach their abstract sockets (fixed in Linux 6.12)")
	add(abi < abiUnixSockets && p.Namespaces, "commands can reach Unix sockets other than those of Docker, D-Bus, systemd and tmux")
	add(abi < abiUnixSockets && !p.Namespaces, "commands can reach Unix sockets, and Docker's or D-Bus's leads out of the sandbox")
	return gaps
}

// confinement is a policy as the kernel holds it. Making one takes milliseconds,
// so it serves command after command until what it was made from changes.
type confinement struct {
	policy Policy
	caches []cache
	inodes map[string]uint64 // of the writable folders, since rules do not pass to a new folder of the same name
	rules  ruleset
	view   view
}

// last is the confinement of this process's latest command.
var last struct {
	sync.Mutex
	*confinement
}

func (p Policy) start(cmd *exec.Cmd, env []string) error {
	last.Lock()
	defer last.Unlock()
	if last.confinement == nil || !last.serves(p, env) {
		c, err := p.confine(env)
		if err != nil {
			return cannotConfine(err)
		}
		if last.confinement != nil {
			last.close()
		}
		last.confinement = c
	}
	// The command may open its own terminal again, as /dev/stderr does.
	if terminal, ok := cmd.Stdout.(*os.File); ok {
		if info, err := terminal.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			last.rules.allowOpen(fileRights, int(terminal.Fd()))
		}
	}
	return onSpareThread(func() error {
		if err := errors.Join(last.view.enter(), last.rules.restrictThread()); err != nil {
			return cannotConfine(err)
		}
		return cmd.Start()
	})
}

func (p Policy) confine(env []string) (*confinement, error) {
	// For a moment one thread here is within a command's sandbox, and must not let it into this process's memory.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return nil, os.NewSyscallError("prctl", err)
	}
	writable, err := p.ready(env)
	if err != nil {
		return nil, err
	}
	writable = slices.DeleteFunc(writable, func(folder string) bool { return folder != p.Workspace && !exists(folder) })
	slices.Sort(writable) // a folder is mounted before those in it
	c := &confinement{policy: p, caches: caches(env), inodes: map[string]uint64{}}
	if c.rules, err = newRuleset(p.Offline && !p.Namespaces); err != nil {
		return nil, err
	}
	for _, folder := range p.roots() {
		c.inodes[folder] = inodeOf(folder)
	}
	for _, cache := range c.caches {
		c.inodes[cache.path] = inodeOf(cache.path)
	}
	// Root could read the disk itself through /dev.
	c.rules.allowReadingAround("/", append([]string{"/dev"}, p.Hidden...))
	c.rules.allow(writeRights, writable...)
	c.rules.allow(fileRights, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
	c.rules.allow(unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX, "/run/nscd", "/run/systemd/userdb", "/var/lib/sss/pipes") // users' names

	share := exists(sharedMemory) && !slices.ContainsFunc(slices.Concat(writable, p.Hidden), func(path string) bool { return within(sharedMemory, path) })
	err = onSpareThread(func() (err error) {
		if p.Namespaces {
			c.view, err = p.makeView(writable, share)
			c.rules.allow(fileRights, "/dev/ptmx", "/dev/pts")
			c.rules.allow(unix.LANDLOCK_ACCESS_FS_READ_DIR, "/") // the hidden folders are covered
		}
		if share {
			c.rules.allow(writeRights, sharedMemory)
		}
		return err
	})
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *confinement) serves(p Policy, env []string) bool {
	for folder, inode := range c.inodes {
		if inodeOf(folder) != inode {
			return false
		}
	}
	return reflect.DeepEqual(c.policy, p) && slices.Equal(c.caches, caches(env))
}

func (c *confinement) close() {
	unix.Close(c.rules.fd)
	c.view.close()
}

// inodeOf is 0 for a missing file.
func inodeOf(path string) uint64 {
	var stat unix.Stat_t
	_ = unix.Stat(path, &stat)
	return stat.Ino
}

// onSpareThread runs f on a thread that ends with it.
func onSpareThread(f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			result <- f()
			return
		}
		// Go never ends the main thread. While it is held here, f gets another.
		defer runtime.UnlockOSThread()
		result <- onSpareThread(f)
	}()
	return <-result
}
