package checkpoint

import (
	"context"
	"errors"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/tool"
)

var errEnded = errors.New("its service says that the call has ended")

// guest is a call that another service runs, as of an MCP server's tool. It is watched as a command is.
type guest struct {
	end   context.CancelCauseFunc
	begun chan struct{} // the scan before it is done
	over  chan struct{} // the scan after it has its turn
}

func (r *Recorder) beginGuest(ctx context.Context, call api.Call) (api.None, error) {
	w, err := r.enter(call.Cwd)
	if err != nil {
		return api.None{}, err
	}
	r.mu.Lock()
	g, repeated := r.guests[call.Call]
	if !repeated {
		life, end := context.WithCancelCause(r.ctx)
		g = guest{end, make(chan struct{}), make(chan struct{})}
		r.guests[call.Call] = g
		go r.host(life, w, call, g)
	}
	r.mu.Unlock()
	if repeated {
		r.leave(w)
	}
	select {
	case <-g.begun:
		return api.None{}, nil
	case <-g.over:
		return api.None{}, errStopping()
	case <-ctx.Done():
		return api.None{}, ctx.Err()
	}
}

func (r *Recorder) endGuest(_ context.Context, call api.Call) (api.None, error) {
	r.mu.Lock()
	g, known := r.guests[call.Call]
	r.mu.Unlock()
	if known {
		g.end(errEnded)
		<-g.over
	}
	return api.None{}, nil
}

// host watches a guest until ctx ends or the call has a result, and then leaves the workspace.
func (r *Recorder) host(ctx context.Context, w *workspace, call api.Call, g guest) {
	go func() {
		select {
		case <-r.closing:
			g.end(nil)
		case <-g.over:
		}
	}()
	call.Confined = false // it runs outside the sandbox
	r.watch(func(ctx context.Context, call api.Call) tool.Result {
		_ = r.markers.write(guestMarker(call.Call), marker{Call: call}) // only a recovery misses it
		close(g.begun)
		r.awaitResult(ctx, call)
		if !errors.Is(context.Cause(ctx), errEnded) { // when it ended is not known
			r.mu.Lock()
			defer r.mu.Unlock()
			r.disturb(call.Cwd)
		}
		return tool.Result{}
	})(ctx, call)
	g.end(nil)
	r.mu.Lock()
	delete(r.guests, call.Call)
	r.mu.Unlock()
	r.later(w, func() { r.done(guestMarker(call.Call)) })
	close(g.over)
}

// awaitResult is for a guest whose service is killed. Most calls end before it reads the log.
func (r *Recorder) awaitResult(ctx context.Context, call api.Call) {
	query := api.Query{Session: call.Session, Type: event.TypeToolFinished, Bare: event.TypeToolFinished}
	for api.Sleep(ctx, heartbeat) == nil {
		if eventlog.Until(ctx, r.conn, query, func(_ event.Event, p any) bool { return p.(*event.ToolFinished).Call == call.Call }) == nil {
			return
		}
	}
}
