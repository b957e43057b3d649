// Package source keeps other people's tool programs running, and offers their tools as one worker.
package source

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const (
	startLimit = 2 * time.Minute // the first start of `npx` is a download
	probeLimit = 5 * time.Second
	maxResent  = 5 // a source that dies as it starts is not restarted without end for one call
	// The pause before a restart doubles, unless the source had run for longer than the longest.
	shortestPause, longestPause = 100 * time.Millisecond, 30 * time.Second
)

// Definition is a source as the user's files declare it.
type Definition struct {
	Name, Kind, Plugin string
	Prefix             string           // of its tools' names
	Key                string           // changes with anything that calls for a restart
	Declared           []event.ToolSpec // its tools, if they are known without asking it
	Secrets            []string         // kept out of its failures
	// Open starts the source, which calls changed when its tools should be listed again. It is nil for a disabled one.
	Open func(ctx context.Context, changed func()) (Link, error)
}

// Link is one run of a source. Its methods return soon after ctx ends.
type Link interface {
	Tools(ctx context.Context) ([]event.ToolSpec, error)
	// Call takes the tool's own name. An error is a fault of the link, not of the tool.
	Call(ctx context.Context, name string, call api.Call) (tool.Result, error)
	// Ended is closed once the link is of no more use.
	Ended() <-chan struct{}
	// Close stops all that Open started, and returns cause with what the link knows about it.
	Close(cause error) error
}

// ErrNotSent is a Call's error if the link broke before it. The call waits for the next one.
var ErrNotSent = errors.New("it stops before it takes a call")

var errStopped = errors.New("it stopped")

// opening is what calls wait for. It is resolved by a start, or by a probe that finds the link sound.
type opening struct {
	resolved chan struct{}
	link     Link
	err      error
}

func newOpening() *opening { return &opening{resolved: make(chan struct{})} }

func closed(ch <-chan struct{}) bool {
	select {
	case <-ch:
		return true
	default:
		return false
	}
}

type source struct {
	Definition
	set                  *Set
	stop                 func()        // returns once it has stopped
	wake, probe, changed chan struct{} // each holds one signal
	first                *opening

	mu       sync.Mutex
	wanted   time.Time
	next     *opening
	tools    []event.ToolSpec // nil while they are unknown
	state    api.SourceState
	problem  string
	restarts int
}

func signal(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// want starts an idle source.
func (s *source) want() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state == api.SourceIdle {
		s.state, s.wanted = api.SourceStarting, time.Now()
		signal(s.wake)
	}
}

// supervise waits until the source is wanted, and from then on keeps it running until ctx ends.
func (s *source) supervise(ctx context.Context) {
	defer s.resolve(nil, errors.New("it was stopped"))
	var retry <-chan time.Time
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		select {
		case <-s.wake:
		case <-retry:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		started, err := s.run(ctx)
		if ctx.Err() != nil {
			return
		}
		s.mu.Lock()
		problem, previous := Redact(err, s.Secrets), s.problem
		s.state, s.problem = api.SourceFailed, problem
		s.restarts++
		s.mu.Unlock()
		if problem != previous {
			s.set.cfg.Log.Warn("source failed", "source", s.Name, "error", problem)
		}
		if !started {
			s.resolve(nil, err)
			s.doubt(nil)
		} else if time.Since(began) > longestPause {
			pause = shortestPause
		}
		retry = time.After(pause)
	}
}

// run is one life of the source.
func (s *source) run(ctx context.Context) (started bool, err error) {
	starting, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("it gave no answer within %s", startLimit))
	defer cancel()
	link, err := s.Open(starting, func() { signal(s.changed) })
	if err != nil {
		return false, err
	}
	defer func() {
		s.doubt(link)
		err = link.Close(err)
	}()
	for limit := startLimit; ; {
		asking, cancel := context.WithTimeout(ctx, limit)
		tools, err := link.Tools(asking)
		if cancel(); closed(link.Ended()) {
			return started, errStopped
		} else if err != nil {
			return started, fmt.Errorf("it did not list its tools: %w", err)
		}
		s.learn(tools)
		s.resolve(link, nil)
		started = true
		select {
		case <-s.probe:
			limit = probeLimit
		case <-s.changed:
			limit = startLimit // it may be busy with the call that changed them
		case <-link.Ended():
			return true, errStopped
		case <-ctx.Done():
			return true, ctx.Err()
		}
	}
}

func (s *source) resolve(link Link, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if link != nil {
		s.state = api.SourceReady
	}
	if !closed(s.next.resolved) {
		s.next.link, s.next.err = link, err
		close(s.next.resolved)
	}
}

// doubt makes calls wait for the next opening, unless link has been replaced already.
func (s *source) doubt(link Link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if closed(s.next.resolved) && s.next.link == link {
		s.next = newOpening()
	}
}

func (s *source) call(ctx context.Context, name string, call api.Call) tool.Result {
	timeout := time.Duration(s.set.cfg.MCP.CallTimeout) * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for resent := 0; ; resent++ {
		link, err := s.open(ctx)
		if err != nil {
			return tool.Fail("unavailable", "%s is not running, so the call did not run: %s", s.Name, Redact(err, s.Secrets))
		}
		result, err := link.Call(ctx, name, call)
		switch {
		case err == nil:
			return shorten(redactFailure(result, s.Secrets))
		case errors.Is(ctx.Err(), context.Canceled):
			return tool.Fail("cancelled", "The call was cancelled; it may have taken effect.")
		}
		s.doubt(link)
		signal(s.probe)
		switch {
		case ctx.Err() != nil:
			return tool.Fail("timeout", "%s gave no answer within %s; the call may have taken effect", s.Name, timeout)
		case !errors.Is(err, ErrNotSent) || resent == maxResent:
			return tool.Fail("broken", "%s broke down, and the call may have taken effect: %s", s.Name, Redact(err, s.Secrets))
		}
	}
}

// open returns a link that is not in doubt.
func (s *source) open(ctx context.Context) (Link, error) {
	s.want()
	s.mu.Lock()
	o := s.next
	s.mu.Unlock()
	if !closed(o.resolved) {
		signal(s.wake) // a call does not wait out the pause
	}
	select {
	case <-o.resolved:
		return o.link, o.err
	case <-ctx.Done():
		return nil, errors.New("it has not finished starting")
	}
}
