package api

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// Conn is a connection to the bus that reconnects for as long as it is open.
type Conn struct {
	nc        *nats.Conn
	log       *slog.Logger
	inbox     string
	out       outbox // of requests and replies
	division  Division
	ctx       context.Context // ends on Close
	cancel    context.CancelFunc
	running   sync.WaitGroup // handlers
	lingering chan func()    // taken by a goroutine that has answered a request

	mu          sync.Mutex
	expected    map[string]*receipt // by reply subject
	reconnected chan struct{}
}

// Dialer opens the transport to the bus, wherever it is now.
type Dialer func() (net.Conn, error)

// InProcessConn makes a Dialer a [nats.InProcessConnProvider], the one hook
// that leaves the choice of address to us at each attempt.
func (d Dialer) InProcessConn() (net.Conn, error) { return d() }

// Connect waits until the bus accepts the connection, or ctx ends. The options say how to reach it.
func Connect(ctx context.Context, url string, scope Scope, log *slog.Logger, options ...nats.Option) (*Conn, error) {
	c := &Conn{log: log, lingering: make(chan func()), expected: map[string]*receipt{}, reconnected: make(chan struct{})}
	options = append(options, nats.CustomInboxPrefix(scope.Inbox()),
		nats.ReconnectWait(25*time.Millisecond), nats.ReconnectJitter(0, 0), nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(), // or two refusals in a row would end the connection for good
		// A buffer would deliver requests that their senders have given up on.
		nats.ReconnectBufSize(-1),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { c.abandonReplies() }),
		nats.ReconnectHandler(func(*nats.Conn) { c.signalReconnect() }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Debug("bus", "error", err) }),
	)
	for wait := time.Millisecond; ; wait = min(wait+wait/4, 100*time.Millisecond) {
		var err error
		if c.nc, err = nats.Connect(url, options...); err == nil {
			break
		}
		if Sleep(ctx, wait) != nil {
			return nil, fmt.Errorf("cannot reach the bus: %w", err)
		}
	}
	c.ctx, c.cancel = context.WithCancel(context.WithoutCancel(ctx))
	c.inbox = c.nc.NewInbox() + "."
	c.Subscribe(c.inbox+"*", c.receiveFrame)
	return c, nil
}

// Close cancels the handlers, waits for them, and disconnects.
func (c *Conn) Close() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.running.Wait()
	c.out.flush()
	c.nc.Close()
}

// Connected reports whether the bus is reachable now.
func (c *Conn) Connected() bool { return c.nc.IsConnected() }

// Flush returns once the bus has taken in all that was published or subscribed to so far.
func (c *Conn) Flush() error { return c.nc.Flush() }

// Reconnected returns a channel that is closed at the next reconnection.
func (c *Conn) Reconnected() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reconnected
}

func (c *Conn) signalReconnect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.reconnected)
	c.reconnected = make(chan struct{})
}

// Publish sends a message that may be lost, as all are while the bus is down.
func (c *Conn) Publish(msg *nats.Msg) {
	if err := c.nc.PublishMsg(msg); err != nil {
		c.log.Debug("publish", "subject", msg.Subject, "error", err)
	}
}

// Subscribe calls handler with each message on subject, in order, until stop is called or c closes.
func (c *Conn) Subscribe(subject string, handler nats.MsgHandler) (stop func()) {
	return c.subscribed(c.nc.Subscribe(subject, handler))
}

// SubscribeChan is Subscribe into a channel. What does not fit is dropped.
func (c *Conn) SubscribeChan(subject string, ch chan *nats.Msg) (stop func()) {
	return c.subscribed(c.nc.ChanSubscribe(subject, ch))
}

// subscribed only logs a failure: subjects are made of checked names, and
// subscribing works while disconnected, so the connection must be closed.
func (c *Conn) subscribed(sub *nats.Subscription, err error) (stop func()) {
	if err != nil {
		c.log.Warn("subscribe", "error", err)
		return func() {}
	}
	return func() { _ = sub.Unsubscribe() }
}

// lingerFor is how long a handler's goroutine waits for another request. A new one must first grow its stack.
const lingerFor = 100 * time.Millisecond

// spawn runs f in a goroutine that Close waits for, unless c is closing.
func (c *Conn) spawn(f func()) {
	select {
	case c.lingering <- f:
		return
	default:
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() == nil {
		c.running.Go(func() { c.work(f) })
	}
}

func (c *Conn) work(f func()) {
	for linger := time.NewTimer(lingerFor); ; {
		f()
		linger.Reset(lingerFor)
		select {
		case f = <-c.lingering:
		case <-linger.C:
			return
		case <-c.ctx.Done():
			return
		}
	}
}
