package source

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/plugin"
)

const (
	maxLastWords = 2 << 10
	// exitGrace is how long a child has to leave by itself once its input is closed.
	// The supervisor gives this service three seconds to stop.
	exitGrace = time.Second
	// pipeGrace is how long its last words may take to arrive.
	pipeGrace = 200 * time.Millisecond
)

// Place is where a source's program runs.
type Place struct {
	Pool      *keeper.Pool
	Dir       string
	Env       []string
	Variables map[string]string // for ${NAME}, and for the program
}

// Child is a running program that speaks on its standard input and output. It dies with this process.
type Child struct {
	*keeper.Process
	reading   sync.WaitGroup
	lastWords []byte // the end of its standard error
	stop      sync.Once
	left      bool // it exited by itself
}

// Spawn starts a command. The caller must Stop it.
func Spawn(pool *keeper.Pool, c plugin.Command) (*Child, error) {
	program, err := c.Path()
	if err != nil {
		return nil, err
	}
	p, err := pool.Start(keeper.Spec{Args: slices.Concat([]string{program}, c.Args[1:]), Env: c.Env, Dir: c.Dir, Input: true, Apart: true})
	if err != nil {
		return nil, err
	}
	child := &Child{Process: p}
	child.reading.Go(func() { _, _ = io.Copy((*tail)(&child.lastWords), p.Errors) })
	return child, nil
}

type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-maxLastWords):]
	return len(p), nil
}

// Await returns when the child exits or ctx ends. What the child left running may hold its output open, and is killed.
func (c *Child) Await(ctx context.Context) {
	select {
	case <-c.Exited():
		c.Kill()
	case <-ctx.Done():
	}
}

// Stop ends the child and all that it started, and returns cause with the child's exit code and last words.
func (c *Child) Stop(cause error) error {
	c.stop.Do(func() {
		_ = c.Input.Close()
		select {
		case <-c.Exited():
			c.left = true
		case <-time.After(exitGrace):
		}
		c.Kill()
		select {
		case <-c.Gone():
			defer time.AfterFunc(pipeGrace, func() { _ = c.Errors.Close() }).Stop() // a stranger may hold the pipe
			c.reading.Wait()
		case <-time.After(keeper.KillLimit):
		}
		c.Close()
		c.reading.Wait()
	})
	if cause == nil {
		return nil
	}
	if c.left && c.Code() != 0 {
		cause = fmt.Errorf("%w (exit code %d)", cause, c.Code())
	}
	if words := strings.TrimSpace(strings.ToValidUTF8(string(c.lastWords), "")); words != "" {
		cause = fmt.Errorf("%w; it said: %s", cause, words)
	}
	return cause
}
