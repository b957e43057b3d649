package agent

import (
	"context"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// settleLimit covers a client's grace, and then the stopping of its calls.
const settleLimit = 5 * clientGrace

// settle returns once no session counts as running only because its end has yet to be logged.
func (a *agent) settle(ctx context.Context, _ api.None) (api.None, error) {
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	working, err := a.working(ctx)
	for _, id := range working {
		for ctx.Err() == nil && a.ending(ctx, id) {
			_ = api.Sleep(ctx, 10*time.Millisecond)
		}
	}
	return api.None{}, err
}

// ending reports whether the session's calls are being stopped, or its client has gone.
func (a *agent) ending(ctx context.Context, id string) bool {
	var next session.Actions
	_, _ = a.decide(id, func(s *session.State) ([]event.Event, error) { // it fails only as the agent stops
		next = s.Next(session.Facts{Run: a.cfg.Run})
		return nil, nil
	})
	return slices.ContainsFunc(next.Watch, func(w session.Watch) bool { return w.Cancel }) ||
		slices.ContainsFunc(next.Children, func(c session.Child) bool { return c.Cancel }) ||
		slices.ContainsFunc(next.Clients, func(client string) bool {
			_, err := api.PingClient.At(client).Try(ctx, a.conn, api.None{})
			return api.Is(err, api.Absent)
		})
}
