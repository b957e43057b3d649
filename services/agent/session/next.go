package session

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/agent/policy"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Next returns what should happen now. It is safe to ask twice: an action's id
// follows from the event that caused it.
func (s *State) Next(facts Facts) Actions {
	var a Actions
	if s.Start == nil {
		return a
	}
	for _, c := range s.direct {
		if !s.settle(&a, c, c.stopped || c.request.Run != facts.Run) {
			a.Offer = append(a.Offer, s.offer(c, c.request.Client, false))
		}
		a.attend(c.request.Client)
	}
	for _, m := range s.queue {
		a.attend(m.Client)
	}

	t := s.turn
	waiting := !s.paused && (t != nil && !t.interrupted || t == nil && s.startable())
	switch leftOver := waiting && s.run != facts.Run; {
	case leftOver && t != nil && t.client != "":
		a.Append = append(a.Append, s.interrupt("client_left", false))
	case leftOver:
		a.Append = append(a.Append, s.follow("paused", event.SessionPaused{}))
	case t != nil:
		s.advance(&a, t, facts)
	case waiting:
		a.Append = append(a.Append, s.nextTurn())
	}
	return a
}

func (a *Actions) attend(client string) {
	if client != "" && !slices.Contains(a.Clients, client) {
		a.Clients = append(a.Clients, client)
	}
}

func (s *State) startable() bool { return !s.held && (s.again || len(s.queue) > 0) }

// follow makes an event whose cause is the state as it stands.
func (s *State) follow(what string, payload any) event.Event {
	return event.New(fmt.Sprintf("%s.%d.%s", s.ID, s.Seq, what), s.ID, payload)
}

func (s *State) nextTurn() event.Event {
	p := event.TurnStarted{Turn: s.ID + ".t" + strconv.Itoa(s.turns+1)}
	if s.resumed != nil {
		p.Client = s.resumed.Client
	}
	if !s.again {
		p.Message, p.Client = s.queue[0].Message, cmp.Or(s.queue[0].Client, p.Client)
	}
	return event.New(p.Turn, s.ID, p)
}

func (s *State) advance(a *Actions, t *turn, facts Facts) {
	if !t.interrupted {
		a.attend(t.client)
	}
	due := slices.IndexFunc(s.queue, func(m *message) bool { return m.due })
	switch {
	case len(t.calls) > 0:
		s.advanceCalls(a, t, facts)
	case t.interrupted:
		a.Append = append(a.Append, s.finishTurn(event.TurnStopped, "", ""))
	case s.paused:
	case t.failure != nil && t.failure.RetryMS == 0:
		a.Append = append(a.Append, s.finishTurn(event.TurnFailed, t.failure.Code, t.failure.Body.Error))
	case due >= 0:
		a.Append = append(a.Append, s.follow("delivered", event.MessageDelivered{Message: s.queue[due].Message, Turn: t.id}))
	case t.answered:
		a.Append = append(a.Append, s.finishTurn(event.TurnDone, "", ""))
	case t.limit > 0 && t.replies >= t.limit:
		a.Append = append(a.Append, s.finishTurn(event.TurnFailed, "max_steps", fmt.Sprintf("the turn reached its limit of %d steps", t.limit)))
	default:
		a.Ask = &Ask{ID: t.requestID(), Model: s.Start.Model, Attempt: 1, Tools: s.history.tools, Messages: slices.Clip(s.history.messages)}
		if t.failure != nil {
			a.Ask.Attempt, a.Ask.Wait = t.failure.Attempt+1, time.Duration(t.failure.RetryMS)*time.Millisecond
		}
	}
}

func (t *turn) requestID() string { return t.id + "." + strconv.Itoa(t.requests+1) }

func (s *State) finishTurn(outcome event.TurnOutcome, code, message string) event.Event {
	p := event.TurnFinished{Turn: s.turn.id, Outcome: outcome, Code: code, Steps: s.turn.replies}
	p.Body.Error = message
	return event.New(p.Turn+".finished", s.ID, p)
}

// advanceCalls keeps the reply's order: a call that may change files runs
// alone, and the others between two such calls run side by side.
func (s *State) advanceCalls(a *Actions, t *turn, facts Facts) {
	busy, blocked := false, s.paused
	for _, c := range t.calls {
		if c.result != nil {
			continue
		}
		i := s.toolIndex(c.Tool)
		alone := i >= 0 && s.Start.Body.Tools[i].Effect.Changes()
		switch {
		case s.settle(a, c, t.interrupted), blocked, alone && busy:
		case i < 0:
			a.Append = append(a.Append, s.result(c, event.Failed, "no_tool", wording("no_tool", c.Tool, s.toolNames())))
		default:
			s.admit(a, c, s.Start.Body.Tools[i], facts)
		}
		busy, blocked = true, blocked || alone
	}
}

// settle deals with a call that is claimed or is to stop, and reports whether it was either.
func (s *State) settle(a *Actions, c *call, stop bool) bool {
	switch {
	case c.claim != nil:
		a.Watch = append(a.Watch, Watch{ToolStarted: *c.claim, Cancel: stop})
	case stop:
		a.Append = append(a.Append, s.result(c, event.Cancelled, "", wording("cancelled")))
	}
	return c.claim != nil || stop
}

// admit puts a model's call through the policy.
func (s *State) admit(a *Actions, c *call, spec event.ToolSpec, facts Facts) {
	verdict := policy.Decide(policy.Question{
		Mode: s.Start.Mode, Sandbox: s.Start.Sandbox, Shell: s.Start.Shell, Tool: spec, Args: c.args(), Rules: facts.Rules,
	})
	switch {
	case verdict.Deny != "":
		a.Append = append(a.Append, s.result(c, event.Denied, "mode", verdict.Deny))
	case c.answer != nil && !c.answer.Allow:
		a.Append = append(a.Append, s.result(c, event.Denied, "", wording("denied", c.answer.Body.Note)))
	case c.approval != nil && c.answer == nil: // once asked, only a person decides
	case c.approval == nil && verdict.Ask != "":
		p := event.ApprovalRequested{Call: c.Call, Tool: c.Tool, Reason: verdict.Ask}
		p.Body.Args, p.Body.Cwd, p.Body.Rules = c.args(), s.Start.Body.Cwd, verdict.Rules
		a.Append = append(a.Append, event.New(c.Call+".asked", s.ID, p))
	default:
		a.Offer = append(a.Offer, s.offer(c, s.turn.client, verdict.Confined))
	}
}

func (s *State) offer(c *call, client string, confined bool) api.Call {
	return api.Call{
		Session: s.ID, Call: c.Call, Step: c.step, Tool: c.Tool, Args: c.args(), Cwd: s.Start.Body.Cwd,
		Confined: confined, ByUser: c.request != nil, Client: client,
	}
}

// result closes a call on its worker's behalf. The journal refuses it if the
// call has been claimed meanwhile.
func (s *State) result(c *call, outcome event.Outcome, code, output string) event.Event {
	p := event.ToolFinished{Call: c.Call, Tool: c.Tool, Outcome: outcome, Code: code}
	if c.claim != nil {
		p.Incarnation = c.claim.Incarnation
	}
	if c.request == nil && s.toolIndex(c.Tool) < 0 { // the name is the model's own text, which data must not hold
		p.Tool = "unknown"
	}
	p.Body.Output = output
	return event.New(event.ResultID(c.Call), s.ID, p)
}

func (s *State) toolIndex(name string) int {
	return slices.IndexFunc(s.Start.Body.Tools, func(spec event.ToolSpec) bool { return spec.Name == name })
}

func (s *State) toolNames() string {
	var names []string
	for _, spec := range s.Start.Body.Tools {
		names = append(names, spec.Name)
	}
	return strings.Join(names, ", ")
}
