package bus

import (
	"context"
	"errors"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// predecessorWait is how long a cluster may take to forget a journal that has died.
const predecessorWait = 2 * time.Second

// joinCluster connects to an external NATS that has no other journal: two would split the log between them.
func joinCluster(ctx context.Context, cfg config.Config) (*api.Conn, error) {
	conn, err := cfg.Connect(ctx, api.Journal)
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; {
		if _, err := api.ReadHead.Try(ctx, conn, api.None{}); api.Is(err, api.Absent) && conn.Connected() {
			return conn, nil
		}
		if time.Since(start) > predecessorWait || api.Sleep(ctx, 50*time.Millisecond) != nil {
			conn.Close()
			return nil, errors.New("another journal already serves this NATS account; stop it, or set bus.join = true to take part in its stack")
		}
	}
}
