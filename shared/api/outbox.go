package api

import (
	"runtime"
	"sync"
)

// outbox lets the goroutines that are woken together, as by one commit, share a write to the socket.
// Left alone, each would wake the NATS client's flusher, which Go runs before the others.
type outbox struct {
	flushing sync.Mutex // keeps the order

	mu      sync.Mutex
	waiting []func()
}

// put has publish called in a moment, perhaps by another goroutine and after put has returned.
func (o *outbox) put(publish func()) {
	o.mu.Lock()
	o.waiting = append(o.waiting, publish)
	first := len(o.waiting) == 1
	o.mu.Unlock()
	if first {
		runtime.Gosched()
		o.flush()
	}
}

// flush returns once all that was put before it has been published.
func (o *outbox) flush() {
	o.flushing.Lock()
	defer o.flushing.Unlock()
	o.mu.Lock()
	all := o.waiting
	o.waiting = nil
	o.mu.Unlock()
	for _, publish := range all {
		publish()
	}
}
