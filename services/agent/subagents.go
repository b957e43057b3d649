package agent

import (
	"context"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// mind has a subagent heed its parent after each change in its course, until it ends.
func (d *driver) mind(child session.Child) task {
	return func(ctx context.Context) report {
		var end *session.Ending
		heed := func(seq int64) bool {
			for acted := true; acted && ctx.Err() == nil; {
				_, err := d.decide(child.Session, func(s *session.State) (events []event.Event, _ error) {
					events, end = s.Heed(child, d.cfg.Run)
					acted = len(events) > 0 || s.Seq < seq
					return events, nil
				})
				if err != nil {
					return false
				}
			}
			return end != nil
		}
		course := api.Query{Session: child.Session, Type: "session.*,turn.*,message.*"}
		_ = eventlog.Until(ctx, d.conn, course, func(e event.Event, _ any) bool { return heed(e.Seq) }) // it fails only if ctx ends
		if end == nil {
			return nil
		}
		return func(s *session.State) []event.Event { return s.Collect(child.Call, *end) }
	}
}

// awaitGrant waits for as long as the root session is paused or out of budget.
func (a *agent) awaitGrant(ctx context.Context, ask session.Ask) (granted bool) {
	for {
		_, err := a.decide(ask.Root, func(s *session.State) (events []event.Event, _ error) {
			events, granted = s.Grant(ask.Charge)
			return events, nil
		})
		if granted = granted && err == nil; granted || api.Sleep(ctx, checkEvery) != nil {
			return granted
		}
	}
}

// unpauseAncestors lets the turns above a subagent go on, since it cannot alone.
func (a *agent) unpauseAncestors(id string) (err error) {
	for id != "" && err == nil {
		_, err = a.change(id, func(s *session.State) ([]event.Event, error) {
			id = s.Start.Lineage.Parent
			return s.Unpause(a.cfg.Run), nil
		})
	}
	return err
}
