//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

// Only the waits differ from the defaults, so that an adapter's deaths do not use up a turn's retries.
const settings = "[adapter]\nretries = 20\nretry_wait_ms = 1\n"

func services() []string { return []string{"bus", "adapter", "agent", "runner", "tools", "ui"} }

// stack is the binary, with a home and ports of its own.
type stack struct {
	*family
	binary, dir string
	home        home.Dir
	env         []string
	patience    time.Duration // for what must happen
	supervisor  *child
}

func newStack(binary, dir, modelURL string) (*stack, error) {
	f, err := newFamily()
	s := &stack{family: f, binary: binary, dir: dir, home: home.Dir(filepath.Join(dir, "home")), patience: 2 * time.Minute}
	s.env = append(config.WithoutProvider(os.Environ()), "MUYU_HOME="+string(s.home), "MUYU_BASE_URL="+modelURL, "MUYU_MODEL=stand-in")
	for _, name := range services() {
		s.env = append(s.env, config.PortVariable(name)+"=0")
	}
	return s, errors.Join(err, makeWorkspace(s.path("work", "terminal")),
		os.MkdirAll(s.home.Path("run"), 0o700), os.WriteFile(s.home.Path("config.toml"), []byte(settings), 0o600))
}

func (s *stack) path(elem ...string) string { return filepath.Join(s.dir, filepath.Join(elem...)) }

// await polls until nothing is missing. If its patience runs out, the error is what still was.
func (s *stack) await(ctx context.Context, missing func() error) error {
	deadline := time.Now().Add(s.patience)
	for wait := time.Millisecond; ; wait = min(2*wait, 50*time.Millisecond) {
		err := missing()
		if err == nil {
			return nil
		} else if time.Now().After(deadline) {
			return fmt.Errorf("after %v, %w", s.patience, err)
		}
		if err := api.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// command keeps Muyu from the terminal's Ctrl-C, and has it stop if this process is killed.
func (s *stack) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.binary, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = s.path("work", "terminal"), s.env, &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	return cmd
}

// launch starts a command whose output goes to a file, and returns once it has printed ready.
func (s *stack) launch(ctx context.Context, output, ready string, args ...string) (*child, error) {
	file, err := os.Create(s.path(output))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = file, file
	c, err := s.start(cmd)
	if err != nil {
		return nil, err
	}
	var said []byte
	err = s.await(ctx, func() error {
		over := c.over()
		if said, _ = os.ReadFile(file.Name()); over || bytes.Contains(said, []byte(ready)) {
			return nil
		}
		return fmt.Errorf("muyu %s is not ready", args[0])
	})
	if err == nil && !bytes.Contains(said, []byte(ready)) {
		err = fmt.Errorf("muyu %s ended: %s", args[0], said)
	}
	return c, err
}

// output runs a command to its end.
func (s *stack) output(ctx context.Context, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	c, err := s.start(cmd)
	if err != nil {
		return nil, err
	}
	if err := s.awaitEnd(ctx, c); err != nil {
		return nil, err
	} else if c.err != nil {
		return nil, fmt.Errorf("muyu %s: %w: %s", args[0], c.err, &stderr)
	}
	return stdout.Bytes(), nil
}

func (s *stack) awaitEnd(ctx context.Context, c *child) error {
	select {
	case <-c.ended:
		return nil
	case <-time.After(s.patience):
		return fmt.Errorf("after %v, muyu %s has not ended", s.patience, c.command)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *stack) up(ctx context.Context) (err error) {
	s.supervisor, err = s.launch(ctx, "up.txt", "#code=", "up", "--no-open")
	return err
}

// interrupt is Ctrl-C.
func (s *stack) interrupt(ctx context.Context, c *child) error {
	if !c.over() {
		c.signal(syscall.SIGINT)
	}
	return s.awaitEnd(ctx, c)
}

// awaitReady returns once all six serve, as `muyu status` sees it, and none of them is among the dead.
func (s *stack) awaitReady(ctx context.Context, dead []process) error {
	return s.await(ctx, func() error {
		for _, name := range services() {
			p, ok := s.home.Lookup(name)
			if !ok || slices.ContainsFunc(dead, func(d process) bool { return d.pid == p.PID }) {
				return fmt.Errorf("the %s has not come back", name)
			}
		}
		return nil
	})
}

// awaitGone returns once no process is unwanted.
func (s *stack) awaitGone(ctx context.Context, unwanted func(process) bool) error {
	return s.await(ctx, func() error {
		if left := s.find(unwanted); len(left) > 0 {
			return fmt.Errorf("these are left: %v", left)
		}
		return nil
	})
}

// role is a service's name, "supervisor", "keeper", or a command such as "on", and empty for what is not Muyu.
func (s *stack) role(p process) string {
	switch words := append(strings.Fields(p.command), "", "", ""); {
	case words[0] != filepath.Base(s.binary):
		return ""
	case words[1] == "serve":
		return words[2]
	case words[1] == "up":
		return "supervisor"
	default:
		return words[1]
	}
}

// stacks has a process of Muyu write down its goroutines, and returns their number.
func (s *stack) stacks(ctx context.Context, p process) (goroutines int, err error) {
	path := s.home.Path("run", fmt.Sprint(p.pid, ".stacks"))
	if err := os.RemoveAll(path); err != nil {
		return 0, err
	}
	p.signal(syscall.SIGUSR1)
	err = s.await(ctx, func() error {
		text, _ := os.ReadFile(path)
		if _, err := fmt.Sscanf(string(text), "goroutine profile: total %d\n", &goroutines); err != nil {
			return fmt.Errorf("%v has not written its stacks", p)
		}
		return nil
	})
	return goroutines, err
}

// killAll ends the family, whatever state it is in.
func (s *stack) killAll() {
	_ = s.awaitGone(context.Background(), func(p process) bool {
		p.signal(syscall.SIGKILL)
		return true
	})
}
