package supervisor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

const (
	// stopWait is how long a service may take to stop before it is killed.
	stopWait = 3 * time.Second
	// A service that keeps dying young waits longer each time, up to slowestRestart.
	young, slowestRestart = time.Second, 5 * time.Second
)

// child is one service, through all of its incarnations.
type child struct {
	name   string
	cfg    config.Config
	output io.Writer
	log    *slog.Logger

	ctx   context.Context
	stop  context.CancelFunc
	ended chan struct{}
	// first is the incarnation that became ready. The later ones take its port.
	first atomic.Pointer[home.Process]
}

func newChild(name string, cfg config.Config, output io.Writer, log *slog.Logger) *child {
	c := &child{name: name, cfg: cfg, output: output, log: log, ended: make(chan struct{})}
	c.ctx, c.stop = context.WithCancel(context.Background())
	return c
}

// keep runs the service until stop is called. It gives up only on one that has never served.
func (c *child) keep() error {
	defer close(c.ended)
	for wait := time.Duration(0); ; wait = min(2*wait+10*time.Millisecond, slowestRestart) {
		if api.Sleep(c.ctx, wait) != nil {
			return nil
		}
		start := time.Now()
		killed, err := c.runOnce()
		switch {
		case c.ctx.Err() != nil:
			return nil
		case c.first.Load() == nil && !killed:
			return err
		case time.Since(start) > young:
			wait = 0
		}
		c.log.Warn("restarting", "service", c.name, "cause", err)
	}
}

// runOnce returns why the service ended. It holds the service's standard input
// open, and the service stops when that closes, however this process ends.
func (c *child) runOnce() (killed bool, err error) {
	cmd, err := self(c.ctx, "serve", c.name)
	if err != nil {
		return false, err
	}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return false, err
	}
	var lastWords bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = c.env(), &lastWords, c.output
	cmd.Cancel, cmd.WaitDelay = lifeline.Close, stopWait
	err = cmd.Run()
	if words := strings.TrimSpace(lastWords.String()); words != "" {
		return false, errors.New(words)
	}
	killed = cmd.ProcessState != nil && !cmd.ProcessState.Exited()
	return killed, fmt.Errorf("the %s ended (%w); see %s", c.name, cmp.Or(err, io.EOF), c.cfg.Home.Path("muyu.log"))
}

func (c *child) env() []string {
	env := os.Environ()
	if c.name != "adapter" {
		env = c.cfg.Now().Providers.WithoutKeys(env)
	}
	env = append(env, home.RunVariable+"="+c.cfg.Run, "MUYU_HOME="+string(c.cfg.Home))
	if first := c.first.Load(); first != nil && first.Addr != "" {
		_, port, _ := net.SplitHostPort(first.Addr)
		env = append(env, config.PortVariable(c.name)+"="+port)
	}
	return env
}

func (c *child) awaitReady(ctx context.Context) bool {
	for {
		if p, ok := c.cfg.Home.Lookup(c.name); ok && p.Run == c.cfg.Run {
			c.first.Store(&p)
			return true
		}
		if api.Sleep(ctx, time.Millisecond) != nil {
			return false
		}
	}
}

// self is a command that runs this binary again.
func self(ctx context.Context, args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.SysProcAttr = Detached()
	return cmd, nil
}
