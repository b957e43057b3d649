package eventlog

import (
	"context"

	"github.com/muyu-harness/muyu/shared/api"
)

// Pick returns the events with the given seqs, in the log's order.
func Pick(ctx context.Context, conn *api.Conn, seqs ...int64) ([]Record, error) {
	page, err := api.PickEvents.Insist(ctx, conn, api.PickRequest{Seqs: seqs})
	records := make([]Record, len(page.Events))
	for i := 0; i < len(records) && err == nil; i++ {
		records[i], err = Record(page.Events[i]).withBody(ctx, conn)
	}
	return records, err
}
