package mcpserver

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// stopWait is how long a cancelled call is given to stop. After that, leaving the stack stops it.
const stopWait = 5 * time.Second

// Caller makes calls as the user in a folder. The agent stops work by client,
// so each call under way has a client's name to itself.
type Caller struct {
	Conn *api.Conn
	Cwd  string
	// Attach connects one more client, and returns its name. It is never called twice at once.
	Attach func() (string, error)

	mu   sync.Mutex
	idle []string
}

// call returns once the tool has a result. If ctx ends first, it stops the call, and no other.
func (c *Caller) call(ctx context.Context, tool string, args json.RawMessage) (api.RunReply, error) {
	client, err := c.take()
	if err != nil {
		return api.RunReply{}, err
	}
	defer c.release(client)
	req := api.RunRequest{Tool: tool, Args: args, Cwd: c.Cwd, Call: event.NewID(), Client: client}
	reply, err := api.RunTool.Insist(ctx, c.Conn, req)
	if err == nil || ctx.Err() == nil || !c.Conn.Connected() {
		return reply, err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWait)
	defer cancel()
	// Repeating the request names its session, and keeps the stop from overtaking it.
	req.Detach = true
	if reply, err = api.RunTool.Insist(ctx, c.Conn, req); err != nil {
		return reply, err
	}
	if _, err = api.StopSession.Insist(ctx, c.Conn, api.StopRequest{Session: reply.Session, Client: client}); err != nil {
		return reply, err
	}
	req.Detach = false
	return api.RunTool.Insist(ctx, c.Conn, req)
}

func (c *Caller) take() (client string, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) == 0 {
		return c.Attach()
	}
	client, c.idle = c.idle[0], c.idle[1:]
	return client, nil
}

func (c *Caller) release(client string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, client)
}
