package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const sharedMemory = "/dev/shm"

func (p Policy) supported() error {
	switch {
	case p.Landlock < abiRename:
		return errors.New("the sandbox needs Linux 5.19 or later, with Landlock enabled")
	case p.Landlock < abiTruncate && !p.Namespaces:
		return errors.New("the sandbox needs namespaces, or Linux 6.2 or later")
	case auditArch() == 0 && (p.Landlock < abiUnixSockets || p.Offline && !p.Namespaces):
		return errors.New("the sandbox cannot hold sockets on " + runtime.GOARCH + " with this kernel")
	}
	return nil
}

func (p Policy) gaps() (gaps []string) {
	add := func(applies bool, gap string) {
		if applies {
			gaps = append(gaps, gap)
		}
	}
	add(!p.Namespaces, "namespaces are not allowed here, so commands can change /dev/shm and the mode and times of your files, and git's hooks and config are only checked afterwards")
	add(p.Landlock < abiScopes, "commands can signal your other processes (fixed in Linux 6.12)")
	_, refused := p.outsideSockets(nil)
	add(refused, "this kernel cannot tell a command's own Unix sockets from others, so commands can open none")
	add(p.Landlock < abiUnixSockets && !refused, "a running job can reach a Unix socket that you open after it started")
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
	filter filter
	made   time.Time
}

// Confiner starts confined commands, one at a time.
type Confiner struct{ last *confinement }

func (c *Confiner) start(p Policy, cmd *exec.Cmd, env []string) error {
	if c.last == nil || !c.last.serves(p, env) {
		next, err := p.confine(env)
		if err != nil {
			return cannotConfine(err)
		}
		if c.last != nil {
			c.last.close()
		}
		c.last = next
	}
	// The command may open its own terminal again, as /dev/stderr does.
	if terminal, ok := cmd.Stdout.(*os.File); ok {
		if info, err := terminal.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			c.last.rules.allowOpen(fileRights, int(terminal.Fd()))
		}
	}
	return onSpareThread(func() error {
		if err := errors.Join(c.last.view.enter(), c.last.rules.restrictThread(), c.last.filter.restrictThread()); err != nil {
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
	sockets, refused := p.outsideSockets(writable)
	c := &confinement{policy: p, caches: caches(env), inodes: map[string]uint64{}, filter: newFilter(refused, p.Offline && !p.Namespaces), made: time.Now()}
	if c.rules, err = newRuleset(p.Landlock); err != nil {
		return nil, err
	}
	for _, folder := range p.roots() {
		c.inodes[folder] = inodeOf(folder)
	}
	for _, cache := range c.caches {
		c.inodes[cache.path] = inodeOf(cache.path)
	}
	// Root could read the disk itself through /dev.
	c.rules.allowReadingAround("/", append([]string{"/dev"}, p.uncovered()...))
	c.rules.allow(writeRights, writable...)
	c.rules.allow(fileRights, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty")
	c.rules.allow(unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX, nameServices()...)

	share := exists(sharedMemory) && !slices.ContainsFunc(slices.Concat(writable, p.Hidden), func(path string) bool { return within(sharedMemory, path) })
	err = onSpareThread(func() (err error) {
		if p.Namespaces {
			c.view, err = p.makeView(writable, sockets, share)
			c.rules.allow(fileRights, "/dev/ptmx", "/dev/pts")
			c.rules.allow(unix.LANDLOCK_ACCESS_FS_READ_DIR, "/") // the hidden folders are covered
			if p.Npmrc != "" {
				c.rules.allow(readRights&fileRights, p.npmrcCopy())
			}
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
	if p.Namespaces && p.Landlock < abiUnixSockets && time.Since(c.made) > socketsFresh {
		return false
	}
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
