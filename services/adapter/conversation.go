package adapter

import (
	"cmp"
	"context"
	"io"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/live"
)

const (
	// keepHistory is how long an unused history stays in memory. The agent sends it again when need be.
	keepHistory = 10 * time.Second
	// keepAnswer is how much longer the last answer waits for an agent that never got it.
	keepAnswer = 2 * time.Minute
)

// conversations answers the agent's questions.
type conversations struct {
	models func() *catalog
	live   *live.Publisher

	mu        sync.Mutex
	bySession map[string]*conversation
}

// conversation is a session's history, and the last request made with it.
type conversation struct {
	*dialogue // nil once it has been let go
	thread    int
	last      *generation
	expiry    *time.Timer // nil while last is under way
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
	m := cs.models().use(q.Model)
	cs.mu.Lock()
	if c := cs.bySession[q.Session]; c != nil && c.last.id == q.ID {
		g := c.last
		cs.mu.Unlock()
		<-g.done
		return g.answer, g.err
	} else if c != nil {
		if c.last.cancel(); c.expiry != nil {
			c.expiry.Stop()
		}
	}
	d, err := cs.extend(q, m.form())
	if d == nil {
		delete(cs.bySession, q.Session)
		cs.mu.Unlock()
		return api.Answer{Resend: true}, err
	}
	a := d.attempt(m)
	a.Session, a.Summary = q.Session, q.Summary
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	g := &generation{id: q.ID, cancel: cancel, done: make(chan struct{})}
	c := &conversation{dialogue: d, thread: q.Thread, last: g}
	cs.bySession[q.Session] = c
	cs.mu.Unlock()

	// An older question that came late may have cancelled it, so it can be asked again.
	if g.answer = cs.generate(ctx, q, m, a); ctx.Err() != nil {
		cs.mu.Lock()
		g.id, g.err = "", api.Errorf(api.Unavailable, "the reply was given up; ask again")
		cs.mu.Unlock()
	}
	close(g.done)
	cs.expire(q.Session, c)
	return g.answer, g.err
}

// extend returns the question's whole history, or nil if the part that it leaves out is not at hand.
func (cs *conversations) extend(q api.Question, f form) (d *dialogue, err error) {
	switch c := cs.bySession[q.Session]; {
	case q.From == 0:
		if d, err = newDialogue(f, q.Tools); err != nil {
			return nil, api.Errorf(api.Invalid, "the session's tools: %v", err)
		}
	case c == nil || c.dialogue == nil || c.thread != q.Thread || c.form != f || q.From > c.count:
		return nil, nil
	default:
		d = c.dialogue
	}
	for _, message := range q.Messages[min(d.count-q.From, len(q.Messages)):] {
		if err := d.addEncoded(message); err != nil {
			return nil, api.Errorf(api.Invalid, "message %d of the session: %v", d.count, err)
		}
	}
	return d, nil
}

// expire lets go of an idle conversation: first of its history, and later of its answer.
func (cs *conversations) expire(session string, c *conversation) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.bySession[session] != c {
		return
	}
	c.expiry = time.AfterFunc(keepHistory, func() {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		switch {
		case cs.bySession[session] != c:
		case c.dialogue != nil:
			c.dialogue = nil
			c.expiry.Reset(keepAnswer)
		default:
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

func (cs *conversations) generate(ctx context.Context, q api.Question, m model, a attempt) api.Answer {
	text, reasoning := cs.live.Open(q.Session, q.ID, live.Text), cs.live.Open(q.Session, q.ID, live.Reasoning)
	defer text.Close()
	defer reasoning.Close()
	start := time.Now()
	thought := &stopwatch{Writer: reasoning, last: start}
	r := a.run(ctx, provider.Sink{Text: text, Reasoning: thought})
	if r.Outcome != provider.OK {
		return m.failed(r, start, q.Attempt, cs.models().cfg.Adapter)
	}
	return api.Answer{Reply: r.Reply, Replied: &event.ModelReplied{
		Model: m.name, Usage: r.Usage, CostUSD: m.cost(r, start), Context: min(cmp.Or(m.Context, r.Context), cmp.Or(r.Context, m.Context)),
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
