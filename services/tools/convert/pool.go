package convert

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

const (
	maxChildren = 2
	idleLife    = 30 * time.Second
	timeLimit   = 15 * time.Second
)

// Pool lends out children. It starts one at first need and keeps it briefly, since fetches come in runs.
type Pool struct {
	slots chan struct{}
	idle  chan *child
}

// NewPool makes a pool that has started nothing yet.
func NewPool() *Pool {
	return &Pool{slots: make(chan struct{}, maxChildren), idle: make(chan *child, maxChildren)}
}

// Convert does a job. It fails only if ctx ends or no child starts; what is wrong with the body is in the Text.
func (p *Pool) Convert(ctx context.Context, job Job, body []byte) (Text, error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return Text{}, ctx.Err()
	}
	c, err := p.take()
	if err != nil {
		return Text{}, fmt.Errorf("cannot start the converter: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	spare := context.AfterFunc(limited, c.kill)
	text, err := c.do(job, body)
	if spare() && err == nil {
		c.retirement = time.AfterFunc(idleLife, c.kill)
		p.idle <- c
		return text, nil
	}
	c.kill()
	switch {
	case ctx.Err() != nil:
		return Text{}, ctx.Err()
	case limited.Err() != nil:
		return Text{Code: "too_complex", Cause: fmt.Sprintf("converting it takes more than %s", timeLimit)}, nil
	case c.cmd.ProcessState.ExitCode() == exitOutOfMemory:
		return Text{Code: "too_complex", Cause: fmt.Sprintf("converting it takes more than %d MB of memory", memoryLimit>>20)}, nil
	}
	return Text{Code: "unreadable", Cause: fmt.Sprintf("the converter broke down on it (%s)", c.cmd.ProcessState)}, nil
}

func (p *Pool) take() (*child, error) {
	for {
		select {
		case c := <-p.idle:
			if c.retirement.Stop() && c.alive() {
				return c, nil
			}
		default:
			return start()
		}
	}
}

type child struct {
	cmd        *exec.Cmd
	requests   io.Writer
	replies    *bufio.Reader
	ended      chan struct{}
	retirement *time.Timer
}

func start() (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, Command)
	cmd.Env = []string{"GOGC=400"} // it reads strangers' files, and needs no secret
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &child{cmd: cmd, requests: requests, replies: bufio.NewReader(replies), ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Convert reads the exit code
		close(c.ended)
	}()
	return c, nil
}

func (c *child) do(job Job, body []byte) (text Text, err error) {
	if err := send(c.requests, job, body); err != nil {
		return text, err
	}
	converted, err := receive(c.replies, &text)
	text.Body = string(converted)
	return text, err
}

func (c *child) alive() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

// kill returns once the child has ended.
func (c *child) kill() {
	_ = c.cmd.Process.Kill() // it may have ended by itself
	<-c.ended
}
