package agent

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/agent/rule"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

type rules struct{ roster[rule.State] }

func (d *rules) serve() {
	api.ListRules.Handle(d.conn, func(ctx context.Context, _ api.None) (api.RuleList, error) {
		list := api.RuleList{Firing: d.cfg.Home.Lasting(), Rules: []api.Rule{}}
		all, err := d.all(ctx)
		for _, s := range all {
			s.Runs = d.withStatus(ctx, s.History)
			list.Rules = append(list.Rules, s.Show())
		}
		return list, err
	})
	api.SetRule.Handle(d.conn, d.set)
	api.PauseRule.Handle(d.conn, func(ctx context.Context, req api.PauseRequest) (api.Done, error) {
		return d.amend(ctx, req.Name, func(s rule.State) (api.Done, error) {
			paused := event.RulePaused{Name: s.Name, Paused: req.Paused}
			if !req.Paused {
				l, err := d.lookout(s.Spec)
				if err = cmp.Or(err, d.checkTarget(s.Spec.To)); err == nil {
					paused.Position, err = l.present(ctx)
				}
				if err != nil {
					return api.Done{}, err
				}
			}
			return d.record(s.Follow("paused", paused))
		})
	})
	api.RemoveRule.Handle(d.conn, func(ctx context.Context, ref api.NameRef) (api.Done, error) {
		return d.amend(ctx, ref.Name, func(s rule.State) (api.Done, error) {
			return d.record(s.Follow("removed", event.RuleRemoved(ref)))
		})
	})
	api.TestRule.Handle(d.conn, func(ctx context.Context, spec event.Rule) (api.RuleTrial, error) {
		l, err := d.check(ctx, spec, false)
		if err != nil {
			return api.RuleTrial{}, err
		}
		return l.try(ctx)
	})
}

// check makes sure that all which a rule names exists. Only one that starts sessions needs the means to.
func (d *rules) check(ctx context.Context, spec event.Rule, starts bool) (*lookout, error) {
	start, err := d.setUp(ctx, spec.Task, !starts)
	if err == nil && spec.From != "" {
		_, err = d.setup(spec.From)
	}
	if err != nil {
		return nil, err
	}
	spec.Cwd = start.Body.Cwd
	return d.lookout(spec)
}

// checkTarget makes sure that a rule's session, if it names one, can take its messages.
func (d *rules) checkTarget(id string) error {
	if id == "" {
		return nil
	}
	target, err := d.setup(id)
	if err == nil && (target.Manual || target.Lineage.Parent != "") {
		return api.Errorf(api.Invalid, "session %s takes no messages: it is a subagent, or holds direct tool calls only", id)
	}
	return err
}

func (d *rules) set(ctx context.Context, req api.RuleRequest) (api.Done, error) {
	if err := d.checkTarget(req.To); err != nil {
		return api.Done{}, err
	}
	l, err := d.check(ctx, req.Rule, req.To == "")
	if err != nil {
		return api.Done{}, err
	}
	position, err := l.present(ctx)
	if err != nil {
		return api.Done{}, err
	}
	return d.define(ctx, req.Name, req.Replace, event.RuleSet{Name: req.Name, Position: position, Body: l.Spec})
}

// keep drives a rule for as long as it has something to do. Matches that are
// gathered but not sent are only in memory: after a fault they are found again.
func (d *rules) keep(ctx context.Context, name string) error {
	s, err := d.find(ctx, name)
	if err != nil {
		return err
	}
	l, err := d.lookout(s.Spec)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	if s.Armed() {
		group.Go(func() error { return l.watch(ctx, group, s.Position) })
	}
	spent := false
	group.Go(func() error {
		defer cancel()
		err := d.answer(ctx, name, l)
		spent = err == nil
		return err
	})
	if err := group.Wait(); !spent {
		return err
	}
	return nil
}

// answer makes one run after another out of what the lookout gathers.
func (d *rules) answer(ctx context.Context, name string, l *lookout) error {
	for {
		s, err := d.find(ctx, name)
		switch run, open := s.Open(); {
		case err != nil:
		case open:
			var end event.RunEnd
			if end, err = d.conclude(ctx, name, run, func() bool { return s.Armed() && l.pending() }); err == nil {
				_, err = d.record(s.Follow("finished", event.RuleFinished(end)))
			}
		case !s.Armed():
			return nil
		default:
			var batch rule.Batch
			if batch, err = l.next(ctx, time.Duration(s.Spec.Debounce)*time.Second); err == nil {
				err = d.run(ctx, s, batch)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (d *rules) run(ctx context.Context, s rule.State, batch rule.Batch) error {
	l := launch{
		History: s.History, Task: s.Spec.Task, session: cmp.Or(s.Spec.To, s.NextID()), id: s.NextID(),
		orphaned: event.RulePaused{Name: s.Name, Paused: true},
		finished: func(end event.RunEnd) any { return event.RuleFinished(end) },
		fired: func(f event.Firing) any {
			return event.RuleFired{Name: s.Name, Matches: batch.Count, Position: batch.Position, Firing: f}
		},
	}
	if l.Prompt = batch.Message(s); s.Spec.To == "" {
		l.title = s.Name + " (rule)"
	}
	_, err := d.fire(ctx, l)
	return err
}
