package session

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/agent/policy"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

type call struct {
	event.ModelCall
	step     int
	request  *event.ToolRequested // nil for a model's call
	hook     *event.HookAnswered
	approval *event.ApprovalRequested
	answer   *event.ApprovalAnswered
	claim    *event.ToolStarted
	subagent string
	began    time.Time // its subagent
	result   *event.ToolFinished
	stopped  bool
}

func (c *call) args() json.RawMessage { return json.RawMessage(c.Arguments) }

// maxNesting leaves room for what carries a call's arguments, within the levels that encoding/json reads.
const maxNesting = 9900

func (c *call) tooDeep() bool { return api.CheckDepth(c.args(), maxNesting) != nil }

// call finds an open call. For any other id it returns one that belongs to nothing.
func (s *State) call(id string) *call {
	is := func(c *call) bool { return c.Call == id }
	if s.turn != nil {
		if i := slices.IndexFunc(s.turn.calls, is); i >= 0 {
			return s.turn.calls[i]
		}
	}
	if i := slices.IndexFunc(s.direct, is); i >= 0 {
		return s.direct[i]
	}
	return &call{}
}

func (s *State) applyToCall(payload any) {
	switch p := payload.(type) {
	case *event.ToolRequested:
		s.steps++
		s.direct = append(s.direct, &call{
			ModelCall: event.ModelCall{Call: p.Call, Tool: p.Tool, Arguments: string(p.Body.Args)}, step: s.steps, request: p,
		})
	case *event.ToolStopped:
		s.call(p.Call).stopped = true
	case *event.HookAnswered:
		s.call(p.Call).hook = p
	case *event.ApprovalRequested:
		s.call(p.Call).approval = p
	case *event.ApprovalAnswered:
		if s.call(p.Call).answer = p; p.Always {
			s.RulesSeq = s.Seq
		}
	case *event.SubagentStarted:
		c := s.call(p.Call)
		if c.subagent, c.began = p.Subagent, s.now; s.turn != nil {
			s.turn.subagents++
		}
	case *event.ToolStarted:
		s.call(p.Call).claim = p
	case *event.ToolFinished:
		c := s.call(p.Call)
		if c.result = p; c.request != nil {
			s.direct = slices.DeleteFunc(s.direct, func(other *call) bool { return other == c })
			s.history.aside(wording("direct_call", c.Tool, c.Arguments, p.Body.Output))
		}
	}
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
			a.add(s.result(c, event.Failed, "no_tool", wording("no_tool", c.Tool, s.toolNames())))
		case c.tooDeep():
			a.add(s.result(c, event.Failed, "bad_arguments", wording("too_deep", maxNesting)))
		default:
			s.admit(a, c, s.Start.Body.Tools[i], facts)
		}
		busy, blocked = true, blocked || alone
	}
}

// settle deals with a call that is under way or is to stop, and reports whether it was either.
func (s *State) settle(a *Actions, c *call, stop bool) bool {
	switch {
	case c.claim != nil:
		a.Watch = append(a.Watch, Watch{ToolStarted: *c.claim, Cancel: stop})
	case c.subagent != "" && !s.paused:
		a.Children = append(a.Children, Child{Call: c.Call, Session: c.subagent, Mode: s.Start.Mode, Client: s.turn.client, Cancel: stop})
	case stop:
		a.add(s.result(c, event.Cancelled, "", wording("cancelled")))
	}
	return c.claim != nil || c.subagent != "" || stop
}

// admit puts a model's call through the policy and the hooks. Either can only make it stricter.
func (s *State) admit(a *Actions, c *call, spec event.ToolSpec, facts Facts) {
	verdict := policy.Decide(policy.Question{
		Mode: s.Start.Mode, Sandbox: s.Start.Sandbox, Shell: s.Start.Shell, Tool: spec, Args: c.args(), Rules: facts.Rules,
	})
	switch {
	case verdict.Deny != "":
		a.add(s.result(c, event.Denied, "mode", verdict.Deny))
	case c.hook == nil && facts.Hooked != nil && facts.Hooked(c.Tool):
		a.Vet = append(a.Vet, s.offer(c, "", verdict.Confined))
	case c.hook != nil && c.hook.Decision == event.HookDenies:
		a.add(s.result(c, event.Denied, "hook", wording("hook_denied", c.hook.Hook, c.hook.Body.Text)))
	case c.approval == nil && c.hook != nil && c.hook.Decision == event.HookAsks && c.Tool != "ask_user":
		a.add(s.approvalFor(c, cmp.Or(verdict.Ask, "hook"), nil))
	case c.approval == nil && verdict.Ask != "":
		a.add(s.approvalFor(c, verdict.Ask, verdict.Rules))
	default:
		s.dispatch(a, c, s.turn.client, verdict.Confined)
	}
}

// dispatch sets a call going, once any approval that was asked for is given.
func (s *State) dispatch(a *Actions, c *call, client string, confined bool) {
	switch own, isOwn := ownTools()[c.Tool]; {
	case c.awaitsApproval(): // once asked, only a person decides
	case c.answer != nil && !c.answer.Allow:
		a.add(s.result(c, event.Denied, "", wording("denied", c.answer.Body.Note)))
	case isOwn:
		own.perform(s, a, c)
	default:
		a.Offer = append(a.Offer, s.offer(c, client, confined))
	}
}

func (s *State) offer(c *call, client string, confined bool) api.Call {
	return api.Call{
		Session: s.ID, Root: s.Start.Lineage.Root, Call: c.Call, Step: c.step, Tool: c.Tool, Args: c.args(),
		Cwd: s.Start.Body.Cwd, Confined: confined, ByUser: c.request != nil, Client: client,
	}
}

// Vetted records what the hooks made of a call.
func (s *State) Vetted(call string, reply api.HookReply) []event.Event {
	if c := s.call(call); c.Call == "" || c.hook != nil || c.result != nil {
		return nil
	}
	p := event.HookAnswered{Call: call, Decision: reply.Decision, Hook: reply.Hook, Body: event.Text{Text: reply.Reason}}
	return []event.Event{event.New(call+".hook", s.ID, p)}
}

// result closes a call on its worker's behalf. The journal refuses it if the
// call has been claimed meanwhile.
func (s *State) result(c *call, outcome event.Outcome, code, output string) event.Event {
	return s.timedResult(c, outcome, code, output, 0)
}

func (s *State) timedResult(c *call, outcome event.Outcome, code, output string, took time.Duration) event.Event {
	p := event.ToolFinished{Call: c.Call, Tool: c.Tool, Outcome: outcome, Code: code, MS: float64(took.Milliseconds())}
	if c.claim != nil {
		p.Incarnation = c.claim.Incarnation
	}
	if c.request == nil && s.toolIndex(c.Tool) < 0 { // the name is the model's own text, which data must not hold
		p.Tool = "unknown"
	}
	p.Body.Output = output
	return event.New(event.ResultID(c.Call), s.ID, p)
}

// Lost records that the incarnation which claimed a call is gone.
func (s *State) Lost(call string) []event.Event {
	c := s.call(call)
	if c.claim == nil || c.result != nil {
		return nil
	}
	return []event.Event{s.result(c, event.Unknown, "", wording("unknown"))}
}

// Unclaimed records that no worker took a call.
func (s *State) Unclaimed(call string, waited time.Duration) []event.Event {
	c := s.call(call)
	if c.Call == "" || c.claim != nil || c.result != nil {
		return nil
	}
	return []event.Event{s.result(c, event.Failed, "no_worker", wording("no_worker", c.Tool, waited))}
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
