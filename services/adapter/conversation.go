package adapter

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/live"
)

// forgetAfter is how long an unused history stays in memory. The agent sends it again when need be.
const forgetAfter = 2 * time.Minute

// conversations answers the agent's questions.
type conversations struct {
	model  model
	limits config.Adapter
	live   *live.Publisher

	mu        sync.Mutex
	bySession map[string]*conversation
}

// conversation is a session's history, and the last request made with it.
type conversation struct {
	request provider.Request
	count   int // of messages
	last    *generation
}

// generation outlives the agent that asked for it, so that its successor gets
// the reply without paying for it twice.
type generation struct {
	id     string
	cancel context.CancelFunc
	done   chan struct{}
	answer api.Answer
	err    error
}

func (cs *conversations) ask(ctx context.Context, q api.Question) (api.Answer, error) {
	cs.mu.Lock()
	c := cs.bySession[q.Session]
	if c == nil && q.From == 0 {
		c = &conversation{request: provider.Request{Tools: q.Tools}}
		cs.bySession[q.Session] = c
	}
	if c == nil || q.From > c.count {
		cs.mu.Unlock()
		return api.Answer{Resend: true}, nil
	}
	if g := c.last; g != nil && g.id == q.ID {
		cs.mu.Unlock()
		<-g.done
		return g.answer, g.err
	} else if g != nil {
		g.cancel()
	}
	for _, message := range q.Messages[min(c.count-q.From, len(q.Messages)):] {
		if c.count++; c.count > 1 {
			c.request.Messages = append(c.request.Messages, ',')
		}
		c.request.Messages = append(c.request.Messages, message...)
	}
	request := provider.Request{Tools: c.request.Tools, Messages: slices.Clip(c.request.Messages)}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g := &generation{id: q.ID, cancel: cancel, done: make(chan struct{})}
	c.last = g
	cs.mu.Unlock()

	g.answer, g.err = cs.generate(ctx, q, request), ctx.Err()
	close(g.done)
	cs.forgetLater(q.Session, q.ID)
	return g.answer, g.err
}

func (cs *conversations) forgetLater(session, id string) {
	time.AfterFunc(forgetAfter, func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		if c := cs.bySession[session]; c != nil && c.last.id == id {
			delete(cs.bySession, session)
		}
	})
}

func (cs *conversations) cancel(_ context.Context, ref api.QuestionRef) (api.None, error) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c := cs.bySession[ref.Session]; c != nil && c.last.id == ref.ID {
		c.last.cancel()
	}
	return api.None{}, nil
}

func (cs *conversations) generate(ctx context.Context, q api.Question, request provider.Request) api.Answer {
	text, reasoning := cs.live.Open(q.Session, q.ID, live.Text), cs.live.Open(q.Session, q.ID, live.Reasoning)
	defer text.Close()
	defer reasoning.Close()
	start := time.Now()
	thought := &stopwatch{Writer: reasoning, last: start}
	r := cs.model.Reply(ctx, request, provider.Sink{Text: text, Reasoning: thought})
	if r.Outcome != provider.OK {
		return cs.model.failed(r, q.Attempt, cs.limits)
	}
	return api.Answer{Reply: r.Reply, Replied: &event.ModelReplied{
		Model: cs.model.info.Model, Usage: r.Usage, MS: time.Since(start).Milliseconds(), ThinkMS: thought.last.Sub(start).Milliseconds(),
	}}
}

// stopwatch notes when it was last written to.
type stopwatch struct {
	io.Writer
	last time.Time
}

func (s *stopwatch) Write(p []byte) (int, error) {
	s.last = time.Now()
	return s.Writer.Write(p)
}
