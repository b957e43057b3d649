// Package eventlog is how everyone but the journal uses the log: appending,
// following from a cursor, and keeping a projection.
package eventlog

import (
	"context"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Append stores events as one batch, and keeps trying while the journal is away.
func Append(ctx context.Context, conn *api.Conn, events ...event.Event) ([]api.Appended, error) {
	reply, err := api.AppendEvents.Insist(ctx, conn, api.AppendRequest{Events: events})
	return reply.Events, err
}
