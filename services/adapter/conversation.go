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
	models *catalog
	limits config.Adapter
	live   *live.Publisher

	mu        sync.Mutex
	bySession map[string]*conversation
}

// conversation is a session's history, and the last request made with it.
type conversation struct {
	thread          int
	tools, messages []byte
	count           int // of messages
	last            *generation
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
	m := cs.models.use(q.Model)
	cs.mu.Lock()
	c := cs.bySession[q.Session]
	if c != nil && c.last.id == q.ID {
		g := c.last
		cs.mu.Unlock()
		<-g.done
		return g.answer, g.err
	}
	if c != nil {
		c.last.cancel()
	}
	if q.From == 0 {
		c = &conversation{thread: q.Thread, tools: q.Tools}
		cs.bySession[q.Session] = c
	}
	if c == nil || c.thread != q.Thread || q.From > c.count {
		cs.mu.Unlock()
		return api.Answer{Resend: true}, nil
	}
	for _, message := range q.Messages[min(c.count-q.From, len(q.Messages)):] {
		c.messages = provider.AppendMessage(c.messages, message)
		c.count++
	}
	request := m.request(c.tools, slices.Clip(c.messages))
	request.Session = q.Session
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g := &generation{id: q.ID, cancel: cancel, done: make(chan struct{})}
	c.last = g
	cs.mu.Unlock()

	g.answer, g.err = cs.generate(ctx, q, m, request), ctx.Err()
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

func (cs *conversations) generate(ctx context.Context, q api.Question, m model, request provider.Request) api.Answer {
	text, reasoning := cs.live.Open(q.Session, q.ID, live.Text), cs.live.Open(q.Session, q.ID, live.Reasoning)
	defer text.Close()
	defer reasoning.Close()
	start := time.Now()
	thought := &stopwatch{Writer: reasoning, last: start}
	r := m.Reply(ctx, request, provider.Sink{Text: text, Reasoning: thought})
	if r.Outcome != provider.OK {
		return m.failed(r, start, q.Attempt, cs.limits)
	}
	return api.Answer{Reply: r.Reply, Replied: &event.ModelReplied{
		Model: m.name, Usage: r.Usage, CostUSD: m.cost(r, start), Context: m.Context,
		MS: time.Since(start).Milliseconds(), ThinkMS: thought.last.Sub(start).Milliseconds(),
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
