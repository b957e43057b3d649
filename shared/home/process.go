package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/muyu-harness/muyu/shared/event"
)

// Process is a running part of the stack.
type Process struct {
	Name string `json:"name"`
	PID  int    `json:"pid"`
	Addr string `json:"addr"`          // empty if it listens nowhere
	Run  string `json:"run,omitempty"` // empty unless Muyu's own supervisor started it
}

// RunVariable is how the supervisor tells its children which run of the stack they belong to.
const RunVariable = "MUYU_RUN"

// ErrRunning means that another process holds a name's lock.
var ErrRunning = errors.New("is already running")

func (d Dir) lockFile(name string) *flock.Flock { return flock.New(d.Path("run", name+".lock")) }

// Lock makes this process the only one of its name in the home, until release
// is called or it dies. It waits up to patience for a predecessor to go.
func (d Dir) Lock(ctx context.Context, name string, patience time.Duration) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := d.lockFile(name)
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the %s %w in %s; stop it, or set another MUYU_HOME", name, ErrRunning, d)
	} else if err != nil {
		return nil, Unwritable(err)
	}
	// The predecessor's address is emptied, since Windows removes no file that someone is reading.
	if err := os.Truncate(d.Path("run", name+".json"), 0); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(Unwritable(err), lock.Close())
	}
	return func() { _ = lock.Close() }, nil
}

// Locked reports whether a live process holds the name's lock.
func (d Dir) Locked(name string) bool {
	lock := d.lockFile(name)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Ready tells the others that this process, which holds the name's lock, is serving.
func (d Dir) Ready(name, addr string) error {
	self := Process{Name: name, PID: os.Getpid(), Addr: addr, Run: os.Getenv(RunVariable)}
	return Unwritable(os.WriteFile(d.Path("run", name+".json"), event.JSON(self), 0o600))
}

// Lookup finds a process that is alive and ready.
func (d Dir) Lookup(name string) (Process, bool) {
	var p Process
	data, err := os.ReadFile(d.Path("run", name+".json"))
	if err != nil || json.Unmarshal(data, &p) != nil || !d.Locked(name) {
		return Process{}, false
	}
	return p, true
}

// Named lists the ready processes that serve under a name of their own, beside the six.
func (d Dir) Named() (found []Process) {
	entries, _ := os.ReadDir(d.Path("run")) // a home that never ran has none
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok && (strings.HasPrefix(name, "runner-") || strings.HasPrefix(name, "tools-")) {
			if p, ok := d.Lookup(name); ok {
				found = append(found, p)
			}
		}
	}
	return found
}
