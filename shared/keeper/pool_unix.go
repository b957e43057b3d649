//go:build unix

package keeper

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/muyu-harness/muyu/shared/sandbox"
)

// idleLimit is how long a keeper without work is kept.
const idleLimit = 30 * time.Second

// Pool starts commands, each in a keeper that has no other.
type Pool struct {
	owner, tag string // each begins the next, and tag begins that of every command
	env        []string
	running    sync.WaitGroup

	mu   sync.Mutex
	all  map[*keeper]bool
	idle []*keeper
}

// keeper is the service's end of a keeper process.
type keeper struct {
	conn    *net.UnixConn
	reports *json.Decoder
	retire  *time.Timer
	// confines is the workspace of its last command, or empty if its commands are
	// unconfined. The two kinds of keeper are started differently and never mix.
	confines string
}

// NewPool returns a pool whose keepers are this binary, run with the argument
// "keeper" and the environment env. No two live pools may have the same owner.
func NewPool(owner string, env []string) *Pool {
	return &Pool{
		owner: owner + ".", tag: owner + "." + rand.Text()[:8] + ".",
		env: append(slices.Clone(env), "GOMAXPROCS=2"), all: map[*keeper]bool{},
	}
}

// Warm starts a keeper ahead of need. A failure shows again in Start.
func (p *Pool) Warm() {
	if k, err := p.take(nil); err == nil {
		p.put(k)
	}
}

// Close kills every command, and waits for the keepers. No Start may be under way or follow.
func (p *Pool) Close() {
	p.mu.Lock()
	for k := range p.all {
		_ = k.conn.CloseWrite()
	}
	p.mu.Unlock()
	p.running.Wait()
	p.tidy()
}

// take prefers a keeper that last served the same workspace, because it still has that sandbox ready.
func (p *Pool) take(policy *sandbox.Policy) (*keeper, error) {
	var workspace string
	if policy != nil {
		workspace = policy.Workspace
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, func(k *keeper) bool { return k.confines == workspace })
	if i < 0 && workspace != "" {
		i = slices.IndexFunc(p.idle, func(k *keeper) bool { return k.confines != "" })
	}
	if i < 0 {
		return p.spawn(workspace)
	}
	k := p.idle[i]
	p.idle, k.confines = slices.Delete(p.idle, i, i+1), workspace
	k.retire.Stop()
	return k, nil
}

func (p *Pool) put(k *keeper) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.Insert(p.idle, 0, k) // the last used is taken first, so that the others retire
	k.retire = time.AfterFunc(idleLimit, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if i := slices.Index(p.idle, k); i >= 0 {
			p.idle = slices.Delete(p.idle, i, i+1)
			_ = k.conn.Close()
		}
	})
}

// spawn is called with p.mu held.
func (p *Pool) spawn(confines string) (*keeper, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "keeper")
	defer theirs.Close()
	conn, err := socket(os.NewFile(uintptr(pair[0]), "keeper"))
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: image(executable), Args: []string{executable, "keeper"}, Dir: "/", Env: p.env, Stdin: theirs, Stderr: os.Stderr,
		// What kills the service's process group must leave the keeper to clean up.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if confines != "" {
		sandbox.Prepare(cmd)
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	k := &keeper{conn: conn, reports: json.NewDecoder(conn), confines: confines}
	p.all[k] = true
	p.running.Go(func() {
		_ = cmd.Wait() // whoever is using it finds the socket closed
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.all, k)
	})
	return k, nil
}
