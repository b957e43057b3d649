package api

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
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
	frameLast    = "last"    // the last frame, or the only one of a request
	frameNext    = "next"    // send the request's next window of frames to this message's reply subject
	frameWorking = "working" // the handler is still running
	frameError   = "error"   // the reply is a Failure

	// sizeHeader is the whole length of a message of several frames. NATS drops
	// what it has for a client that is far behind, and tells nobody.
	sizeHeader = "Muyu-Size"

	frameSize = 512 << 10
	// window is how much of a request is on its way at once, so that NATS drops none of it for a receiver that lags.
	window = 8 * frameSize
	// maxSubject keeps a message's first line well within the 4 KiB at which NATS ends the connection for good.
	maxSubject = 1024
	// MaxMessage is the largest request.
	MaxMessage = 64 << 20

	workingEvery = time.Second
	silenceLimit = 3 * time.Second
)

// receipt collects the frames that arrive on one reply subject.
type receipt struct {
	peer, subject string
	request       []byte
	sent          int    // of the request, after its first frame
	data          []byte // what has arrived
	silence       *time.Timer
	done          chan error
}

func (c *Conn) expect(peer string, request, data []byte) *receipt {
	// The subject is random, so that a peer who sees one cannot answer the others.
	r := &receipt{peer: peer, subject: c.inbox + strconv.FormatUint(rand.Uint64(), 36), request: request, data: data, done: make(chan error, 1)}
	c.mu.Lock()
	defer c.mu.Unlock()
	r.silence = time.AfterFunc(silenceLimit, func() { c.settle(r, Errorf(Unavailable, "the %s does not answer; see `muyu status`", peer)) })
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
	var size int
	if given := msg.Header.Get(sizeHeader); given != "" {
		size, _ = strconv.Atoi(given)
	}
	switch kind := msg.Header.Get(frameHeader); {
	case msg.Header.Get("Status") == "503":
		c.settle(r, NotRunning(r.peer))
	case kind == frameError:
		failure := Failure{Error: &Error{Code: Internal, Message: string(msg.Data)}}
		_ = json.Unmarshal(msg.Data, &failure) // otherwise the text itself is the message
		c.settle(r, failure.Error)
	case kind == frameNext && isInbox(msg.Reply):
		from := frameSize + r.sent
		r.sent += window
		c.sendFrames(msg.Reply, r.request, from, from+window, r.subject)
		r.silence.Reset(silenceLimit)
	case kind == frameWorking:
		r.silence.Reset(silenceLimit)
	case size > MaxMessage || len(r.data)+len(msg.Data) > MaxMessage:
		c.settle(r, tooLarge())
	case kind == frameMore:
		r.data = append(slices.Grow(r.data, max(0, size-len(r.data))), msg.Data...)
		r.silence.Reset(silenceLimit)
		c.askForMore(msg, r)
	case size != 0 && size != len(r.data)+len(msg.Data):
		c.settle(r, Errorf(Unavailable, "the bus lost part of a message; try again"))
	default:
		r.data = append(r.data, msg.Data...)
		c.settle(r, nil)
	}
}

func tooLarge() error {
	return Errorf(TooLarge, "the message is over %d MiB; send less at once", MaxMessage>>20)
}

// await returns all that arrives for r.
func (c *Conn) await(ctx context.Context, r *receipt) ([]byte, error) {
	defer r.silence.Stop()
	select {
	case err := <-r.done:
		if err != nil {
			return nil, err
		}
		return r.data, nil
	case <-ctx.Done():
		c.settle(r, nil)
		return nil, context.Cause(ctx)
	}
}

func frame(subject, kind string, data []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Header: nats.Header{frameHeader: {kind}}, Data: data}
}

// isInbox guards each reply. Replying anywhere else would let a peer publish with our rights.
func isInbox(subject string) bool {
	return strings.HasPrefix(subject, inboxRoot) && len(subject) <= maxSubject
}

// sendFrames sends a part of a message. If that is not its end, the receiver asks at the subject more.
func (c *Conn) sendFrames(subject string, data []byte, from, to int, more string) {
	for ; from < min(to, len(data)); from += frameSize {
		msg := frame(subject, frameMore, data[from:min(from+frameSize, len(data))])
		if from+frameSize >= len(data) {
			msg.Header.Set(frameHeader, frameLast)
		} else if from+frameSize >= to {
			msg.Reply = more
		}
		msg.Header.Set(sizeHeader, strconv.Itoa(len(data)))
		c.Publish(msg)
	}
}

// askForMore has the sender go on, if it waits after this frame.
func (c *Conn) askForMore(msg *nats.Msg, r *receipt) {
	if isInbox(msg.Reply) {
		next := frame(msg.Reply, frameNext, nil)
		next.Reply = r.subject
		c.Publish(next)
	}
}

func (c *Conn) sendReply(subject string, data []byte) {
	if len(data) <= frameSize {
		c.Publish(&nats.Msg{Subject: subject, Data: data})
	} else {
		c.sendFrames(subject, data, 0, len(data), "")
	}
}

func (c *Conn) request(ctx context.Context, s *Spec, data []byte) ([]byte, error) {
	msg := frame(s.Subject(), frameLast, data)
	switch {
	case len(data) > MaxMessage:
		return nil, tooLarge()
	case len(msg.Subject) > maxSubject || strings.ContainsAny(msg.Subject, " \t\r\n"):
		return nil, Errorf(Invalid, "nothing can have the name %.80q", s.Name)
	case len(data) > frameSize:
		msg = frame(msg.Subject, frameMore, data[:frameSize])
	}
	r := c.expect(s.Owner, data, nil)
	msg.Reply = r.subject
	c.out.put(func() {
		if err := c.nc.PublishMsg(msg); errors.Is(err, nats.ErrMaxPayload) {
			c.settle(r, Errorf(TooLarge, "the NATS server takes only %d bytes in a message; set its max_payload to 1 MiB", c.nc.MaxPayload()))
		} else if err != nil {
			c.settle(r, NotRunning("bus"))
		}
	})
	return c.await(ctx, r)
}

// NotRunning is the error for a service that is absent.
func NotRunning(service string) error {
	return Errorf(Absent, "the %s is not running; see `muyu status`", service)
}

// serve shares an operation's requests with all who serve it.
func (c *Conn) serve(s *Spec, handle handler) {
	c.subscribed(c.nc.QueueSubscribe(s.Subject(), "muyu", func(msg *nats.Msg) {
		if !isInbox(msg.Reply) {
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
			c.out.put(func() { c.sendReply(msg.Reply, reply) })
		})
	}))
}

func (c *Conn) answer(msg *nats.Msg, handle handler) ([]byte, error) {
	data, kind := msg.Data, msg.Header.Get(frameHeader)
	if kind == frameMore {
		r := c.expect("caller", nil, data)
		c.askForMore(msg, r)
		var err error
		if data, err = c.await(c.ctx, r); err != nil {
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
