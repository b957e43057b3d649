package api

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/event"
)

// An exchange is a plain NATS request and reply, so any client can make one.
// Between two Conns, a header adds two things: a message of any size travels
// as frames, and a slow handler shows that it is still alive.
const (
	frameHeader  = "Muyu-Frame"
	frameMore    = "more"    // further frames follow
	frameLast    = "last"    // the last or only frame of a request
	frameNext    = "next"    // send the request's other frames to this message's reply subject
	frameWorking = "working" // the handler is still running
	frameError   = "error"   // the reply is a Failure

	frameSize = 512 << 10
	// MaxMessage is the largest request.
	MaxMessage = 64 << 20

	workingEvery = time.Second
	silenceLimit = 3 * time.Second
)

// receipt collects the frames that arrive on one reply subject.
type receipt struct {
	subject string
	rest    []byte        // what is still to be sent of the request
	data    []byte        // what has arrived
	alive   chan struct{} // a frame came
	done    chan error
}

func (c *Conn) expect(rest, data []byte) *receipt {
	c.mu.Lock()
	defer c.mu.Unlock()
	// The subject is random, so that a peer who sees one cannot answer the others.
	r := &receipt{
		subject: c.inbox + strconv.FormatUint(rand.Uint64(), 36), rest: rest, data: data,
		alive: make(chan struct{}, 1), done: make(chan error, 1),
	}
	c.expected[r.subject] = r
	return r
}

// settle ends a receipt. Only the first ending counts.
func (c *Conn) settle(r *receipt, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.expected[r.subject] == r {
		delete(c.expected, r.subject)
		r.done <- err
	}
}

func (c *Conn) abandonReplies() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for subject, r := range c.expected {
		delete(c.expected, subject)
		r.done <- Errorf(Unavailable, "the connection to the bus was lost; try again")
	}
}

func (c *Conn) receiveFrame(msg *nats.Msg) {
	c.mu.Lock()
	r := c.expected[msg.Subject]
	c.mu.Unlock()
	if r == nil {
		return
	}
	switch kind := msg.Header.Get(frameHeader); {
	case msg.Header.Get("Status") == "503":
		c.settle(r, Errorf(Absent, "nobody is listening"))
	case kind == frameError:
		failure := Failure{Error: &Error{Code: Internal, Message: string(msg.Data)}}
		_ = json.Unmarshal(msg.Data, &failure) // otherwise the text itself is the message
		c.settle(r, failure.Error)
	case kind == frameNext:
		c.sendFrames(msg.Reply, r.rest)
	case kind == frameWorking:
	case len(r.data)+len(msg.Data) > MaxMessage:
		c.settle(r, tooLarge())
	case kind == frameMore:
		r.data = append(r.data, msg.Data...)
	default:
		r.data = append(r.data, msg.Data...)
		c.settle(r, nil)
	}
	select {
	case r.alive <- struct{}{}:
	default:
	}
}

func tooLarge() error {
	return Errorf(TooLarge, "the message is over %d MiB; send less at once", MaxMessage>>20)
}

// await returns all that arrives for r.
func (c *Conn) await(ctx context.Context, r *receipt, peer string) ([]byte, error) {
	silence := time.NewTimer(silenceLimit)
	defer silence.Stop()
	for {
		select {
		case err := <-r.done:
			if err != nil {
				return nil, err
			}
			return r.data, nil
		case <-r.alive:
			silence.Reset(silenceLimit)
		case <-silence.C:
			c.settle(r, Errorf(Unavailable, "the %s does not answer; see `muyu status`", peer))
		case <-ctx.Done():
			c.settle(r, nil)
			return nil, context.Cause(ctx)
		}
	}
}

func frame(subject, kind string, data []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Header: nats.Header{frameHeader: {kind}}, Data: data}
}

func (c *Conn) sendFrames(subject string, data []byte) {
	for ; len(data) > frameSize; data = data[frameSize:] {
		if c.nc.PublishMsg(frame(subject, frameMore, data[:frameSize])) != nil {
			return // the receiver times out, and never sees a message with a hole
		}
	}
	c.Publish(&nats.Msg{Subject: subject, Data: data})
}

func (c *Conn) request(ctx context.Context, s Spec, data []byte) ([]byte, error) {
	if len(data) > MaxMessage {
		return nil, tooLarge()
	}
	first, kind := data, frameLast
	if len(data) > frameSize {
		first, kind = data[:frameSize], frameMore
	}
	r := c.expect(data[len(first):], nil)
	msg := frame(s.Subject(), kind, first)
	msg.Reply = r.subject
	if err := c.nc.PublishMsg(msg); err != nil {
		c.settle(r, nil)
		return nil, Errorf(Absent, "the bus is not running; see `muyu status`")
	}
	reply, err := c.await(ctx, r, s.Owner)
	if Is(err, Absent) {
		err = Errorf(Absent, "the %s is not running; see `muyu status`", s.Owner)
	}
	return reply, err
}

// serve shares an operation's requests with all who serve it.
func (c *Conn) serve(s Spec, handle handler) {
	c.subscribed(c.nc.QueueSubscribe(s.Subject(), "muyu", func(msg *nats.Msg) {
		// Replying anywhere else would let a caller publish with our rights.
		if !strings.HasPrefix(msg.Reply, inboxRoot) {
			return
		}
		c.spawn(func() {
			reply, err := c.answer(msg, handle)
			if err != nil && c.ctx.Err() != nil {
				err = Errorf(Unavailable, "the service is stopping")
			}
			if err != nil {
				c.Publish(frame(msg.Reply, frameError, event.JSON(Failure{AsError(err)})))
				return
			}
			c.sendFrames(msg.Reply, reply)
		})
	}))
}

func (c *Conn) answer(msg *nats.Msg, handle handler) ([]byte, error) {
	data, kind := msg.Data, msg.Header.Get(frameHeader)
	if kind == frameMore {
		r := c.expect(nil, data)
		next := frame(msg.Reply, frameNext, nil)
		next.Reply = r.subject
		c.Publish(next)
		var err error
		if data, err = c.await(c.ctx, r, "caller"); err != nil {
			return nil, err
		}
	}
	if kind != "" {
		answered := make(chan struct{})
		defer close(answered)
		defer time.AfterFunc(workingEvery, func() { c.showWorking(msg.Reply, answered) }).Stop()
	}
	return handle(c.ctx, data)
}

func (c *Conn) showWorking(subject string, until <-chan struct{}) {
	for {
		c.Publish(frame(subject, frameWorking, nil))
		select {
		case <-until:
			return
		case <-time.After(workingEvery):
		}
	}
}
