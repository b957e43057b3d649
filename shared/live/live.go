// Package live carries text while it is being produced: a model's tokens and a
// command's output. None of it is stored; the event that follows has the whole.
package live

import (
	"encoding/json"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// The subjects: Prefix is followed by a session, and ReplaySubject takes a session's id, or nothing for all.
const (
	Prefix        = "muyu.live."
	ReplaySubject = "muyu.read.live.replay"
)

// Kind says what a stream's text is.
type Kind string

// The kinds.
const (
	Text      Kind = "text"
	Reasoning Kind = "reasoning"
	Output    Kind = "output"
)

// Values lists the kinds.
func (Kind) Values() []string { return []string{"text", "reasoning", "output"} }

// kept is how much of its end a stream can replay, and so the most that one Delta holds.
func (k Kind) kept() int {
	if k == Output {
		return 16 << 10
	}
	return 128 << 10
}

// Delta is more text of one stream.
type Delta struct {
	Session string `json:"session"`
	Stream  string `json:"stream"` // the id of the reply, call or job
	Kind    Kind   `json:"kind"`
	Text    string `json:"text"`
	Reset   bool   `json:"reset,omitempty"` // Text replaces all that came before
}

// flushEvery bounds a stream's rate. One that ends sooner publishes nothing.
const flushEvery = 30 * time.Millisecond

// Publisher holds a process's open streams.
type Publisher struct {
	publish func(*nats.Msg)
	mu      sync.Mutex
	streams map[*Stream]struct{}
}

// NewPublisher replays its streams to those who join late, until conn closes.
func NewPublisher(conn *api.Conn) *Publisher {
	p := &Publisher{publish: conn.Publish, streams: map[*Stream]struct{}{}}
	conn.Subscribe(ReplaySubject, func(msg *nats.Msg) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for s := range p.streams {
			if len(msg.Data) == 0 || string(msg.Data) == s.delta.Session {
				s.flush(true)
			}
		}
	})
	return p
}

// Stream is an [io.Writer] of UTF-8 that never blocks, and skips ahead when flooded.
type Stream struct {
	publisher *Publisher
	delta     Delta

	mu     sync.Mutex
	tail   []byte
	begun  bool // an earlier stream of this id may have died, so the first delta resets
	unsent int  // bytes at the end of tail, or more than it holds
	timer  *time.Timer
}

// Open starts a stream. The caller must Close it.
func (p *Publisher) Open(session, id string, kind Kind) *Stream {
	s := &Stream{publisher: p, delta: Delta{Session: session, Stream: id, Kind: kind}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.streams[s] = struct{}{}
	return s
}

func (s *Stream) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := s.delta.Kind.kept()
	end := b[max(0, len(b)-kept):]
	if len(s.tail)+len(end) > 2*kept {
		s.tail = append(s.tail[:0], s.tail[len(s.tail)+len(end)-kept:]...)
	}
	s.tail, s.unsent = append(s.tail, end...), min(s.unsent+len(b), kept+1)
	if s.timer == nil {
		s.timer = time.AfterFunc(flushEvery, func() { s.flush(false) })
	}
	return len(b), nil
}

func (s *Stream) flush(replay bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, kept := s.delta, s.delta.Kind.kept()
	size := s.unsent
	if d.Reset = replay || !s.begun || size > kept; d.Reset {
		size = min(len(s.tail), kept)
	}
	text := s.tail[len(s.tail)-size:]
	for d.Reset && len(text) > 0 && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	s.unsent = unfinished(text)
	s.stopTimer()
	if d.Text = string(text[:len(text)-s.unsent]); d.Text != "" {
		s.begun = true
		s.publisher.publish(&nats.Msg{Subject: Prefix + api.SessionToken(d.Session, "_"), Data: event.JSON(d)})
	}
}

func (s *Stream) stopTimer() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}

// unfinished counts the bytes at the end of b that begin a character without completing it.
func unfinished(b []byte) int {
	for n := 1; n < utf8.UTFMax && n <= len(b); n++ {
		if utf8.RuneStart(b[len(b)-n]) && !utf8.FullRune(b[len(b)-n:]) {
			return n
		}
	}
	return 0
}

// Close drops what has not been published yet.
func (s *Stream) Close() {
	s.publisher.mu.Lock()
	delete(s.publisher.streams, s)
	s.publisher.mu.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopTimer()
	s.tail, s.unsent = nil, 0
}

// Watch delivers the deltas of a session, or of all, starting with the text so
// far. A reader that falls behind loses deltas. A delta may arrive just after
// the event that ends its stream.
func Watch(conn *api.Conn, session string) (deltas <-chan Delta, stop func()) {
	ch := make(chan Delta, 256)
	stop = conn.Subscribe(Prefix+api.SessionToken(session, "*"), func(msg *nats.Msg) {
		var d Delta
		if json.Unmarshal(msg.Data, &d) == nil {
			select {
			case ch <- d:
			default:
			}
		}
	})
	Replay(conn, session)
	return ch, stop
}

// Replay asks for the text so far of a session's streams, or of all.
func Replay(conn *api.Conn, session string) {
	conn.Publish(&nats.Msg{Subject: ReplaySubject, Data: []byte(session)})
}
