package session

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

type turn struct {
	id          string
	client      string
	requests    int
	replies     int
	calls       []*call // of the last reply, until all have results
	answered    bool    // the last reply had no calls
	failure     *event.ModelFailed
	interrupted bool
	subagents   int
	meter
	compaction
}

func (t *turn) requestID() string {
	id := t.id + "." + strconv.Itoa(t.requests+1)
	if t.compacting {
		return id + "s"
	}
	return id
}

func (s *State) startable() bool { return !s.held && (s.again || len(s.queue) > 0) }

func (s *State) nextTurnID() string { return s.ID + ".t" + strconv.Itoa(s.turns+1) }

func (s *State) nextTurn() event.Event {
	p := event.TurnStarted{Turn: s.nextTurnID()}
	if s.resumed != nil {
		p.Client = s.resumed.Client
	}
	if !s.again {
		p.Message, p.Client = s.queue[0].Message, cmp.Or(s.queue[0].Client, p.Client)
	}
	return event.New(p.Turn, s.ID, p)
}

func (s *State) startTurn(p *event.TurnStarted) {
	t := &turn{id: p.Turn, client: p.Client, answered: p.Compact, compaction: compaction{only: p.Compact}}
	s.turn = t
	s.turns++
	if t.restart(s.now); s.resumed != nil {
		t.budget = s.resumed.Budget
	}
	s.resumed, s.again = nil, false
	s.betweenReplies()
	if m := s.dequeue(p.Message); m != nil {
		s.history.requests, t.budget = nil, m.Budget.Or(t.budget)
		s.history.request(m.Body.Text, m.Body.Images)
	}
}

// betweenReplies lets in what has waited. No request is under way and no call
// lacks its result, so the history stays valid and only grows at its end.
func (s *State) betweenReplies() {
	s.history.noteMode(s.Start.Mode == event.Plan && !s.isSubagent())
	s.history.flush()
	for _, m := range s.queue {
		m.due = m.Steer
	}
}

func (s *State) applyToTurn(payload any) {
	t := s.turn
	switch p := payload.(type) {
	case *event.MessageDelivered:
		if m := s.dequeue(p.Message); m != nil {
			s.history.request(m.Body.Text, m.Body.Images)
			t.answered, t.only = false, false
		}
	case *event.CompactionStarted:
		s.beginCompaction(p)
	case *event.ModelReplied:
		t.requests, t.failure = t.requests+1, nil
		if t.charge(p.CostUSD); p.Summary {
			s.compact(p.Body.Text)
		} else {
			s.replied(p)
		}
	case *event.ModelFailed:
		t.requests, t.failure = t.requests+1, p
		if t.charge(p.CostUSD); t.compacting {
			s.summaryFailed(p)
		} else if p.RetryMS > 0 {
			s.history.aside(p.Body.Note)
			s.betweenReplies()
		}
	case *event.SubagentCharged:
		t.chargeSubagent(*p)
	case *event.ToolFinished:
		if len(t.calls) > 0 && !slices.ContainsFunc(t.calls, func(c *call) bool { return c.result == nil }) {
			t.noteRepeat(t.calls)
			s.closeCalls()
			s.betweenReplies()
		}
	case *event.TurnInterrupted:
		t.interrupted, s.paused, s.held = true, false, !p.Release
	case *event.TurnFinished:
		if s.turn, s.held = nil, s.held || p.Outcome == event.TurnFailed; !t.only {
			s.last = *p
		}
		if t.compacting {
			s.history.thread++
		}
	}
}

func (s *State) replied(p *event.ModelReplied) {
	t := s.turn
	t.replies, t.fresh = t.replies+1, false
	s.history.assistant(p)
	for _, c := range p.Body.Calls {
		s.steps++
		t.calls = append(t.calls, &call{ModelCall: c, step: s.steps})
	}
	if t.answered = len(t.calls) == 0; t.answered {
		s.betweenReplies()
	}
}

// closeCalls puts the last reply's results in the history, in the order of its calls.
func (s *State) closeCalls() {
	for _, c := range s.turn.calls {
		if c.result == nil {
			s.history.result(c.ID, wording("not_inherited"))
		} else {
			s.history.result(c.ID, c.result.Body.Output)
		}
	}
	s.turn.calls = nil
}

func (s *State) advance(a *Actions, t *turn, facts Facts) {
	if !t.interrupted && !s.paused {
		a.attend(s.attendant())
		a.Alarm = s.alarm()
	}
	due := slices.IndexFunc(s.queue, func(m *message) bool { return m.due })
	failed := t.failure != nil && t.failure.RetryMS == 0
	switch {
	case len(t.calls) > 0:
		s.advanceCalls(a, t, facts)
	case t.interrupted:
		s.finishTurn(a, event.TurnStopped, nil)
	case s.paused:
	case failed && s.mayCompact() && t.failure.Code == Overflow:
		a.add(s.follow("compaction", event.CompactionStarted{Reason: "overflow", Run: facts.Run}))
	case failed:
		s.finishTurn(a, event.TurnFailed, t.failure)
	case due >= 0 && !t.compacting:
		a.add(s.follow("delivered", event.MessageDelivered{Message: s.queue[due].Message, Turn: t.id}))
	case t.answered && !t.compacting:
		s.finishTurn(a, event.TurnDone, nil)
	case s.exhausted(facts) != "":
		a.add(s.pausedFor(s.exhausted(facts)))
	case s.mayCompact() && s.history.nearlyFull():
		a.add(s.follow("compaction", event.CompactionStarted{Reason: "size", Run: facts.Run}))
	default:
		a.Ask = s.ask(t)
	}
}

func (s *State) ask(t *turn) *Ask {
	ask := &Ask{ID: t.requestID(), Model: s.Start.Model, Thread: s.history.thread, Attempt: 1, Tools: s.history.tools, Messages: slices.Clip(s.history.messages)}
	if t.compacting {
		ask.Summary, ask.Tools, ask.Messages = true, nil, s.history.summaryRequest(t.cuts)
	}
	if t.failure != nil {
		ask.Attempt, ask.WaitMS = t.failure.Attempt+1, t.failure.RetryMS
	}
	if s.isSubagent() {
		ask.Root, ask.Charge = s.Start.Lineage.Root, event.SubagentCharged{Subagent: s.ID, Steps: t.requests + 1, USD: t.usd}
	}
	return ask
}

// Answered records the adapter's answer to the Ask with the given id, unless the session has moved on.
func (s *State) Answered(id string, answer api.Answer) []event.Event {
	if s.turn == nil || s.turn.interrupted || s.turn.requestID() != id {
		return nil
	}
	if answer.Failed != nil {
		p := *answer.Failed
		p.Turn, p.Body.Error, p.Body.Note = s.turn.id, answer.Error, answer.Note
		return []event.Event{event.New(id, s.ID, p)}
	}
	p := *answer.Replied
	if s.turn.compacting && answer.Reply.Text == "" {
		failed := event.ModelFailed{Model: p.Model, Code: "empty", Attempt: 1, Usage: p.Usage, CostUSD: p.CostUSD}
		return s.Answered(id, api.Answer{Failed: &failed, Error: "the model wrote no summary, so the history is unchanged; try again"})
	}
	p.Turn, p.Summary, p.Body = s.turn.id, s.turn.compacting, answer.Reply
	if p.Body.Calls = slices.Clone(p.Body.Calls); p.Summary {
		p.Body.Calls = nil
	}
	for i := range p.Body.Calls {
		p.Body.Calls[i].Call = id + "." + strconv.Itoa(i+1)
	}
	return []event.Event{event.New(id, s.ID, p)}
}

func (s *State) finishTurn(a *Actions, outcome event.TurnOutcome, failure *event.ModelFailed) {
	t := s.turn
	p := event.TurnFinished{Turn: t.id, Outcome: outcome, Steps: t.replies}
	if failure != nil {
		p.Code, p.Body.Error = failure.Code, failure.Body.Error
	}
	switch {
	case s.isSubagent():
		a.add(event.New(t.id+".charged", s.Start.Lineage.Root, event.SubagentCharged{Subagent: s.ID, Steps: t.requests, USD: t.usd}))
	case outcome == event.TurnDone && s.Start.Mode == event.Plan && !t.only && len(s.queue) == 0:
		a.add(event.New(t.id+".plan", s.ID, event.PlanProposed{Turn: t.id, Body: event.Text{Text: s.history.answer}}))
	}
	a.add(event.New(t.id+".finished", s.ID, p))
}
