package tool

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// lastWord is how long a stopping worker tries to store the results of its calls.
const lastWord = time.Second

type worker struct {
	conn              *api.Conn
	log               *slog.Logger
	name, incarnation string
	reporting         context.Context // outlives Serve's context by lastWord

	mu      sync.Mutex
	stopped bool
	cancels map[string]context.CancelFunc // by call
	writers map[string]chan struct{}      // by root session; closed when its call ends
	calls   sync.WaitGroup
}

// Serve offers tools under a name that no other live worker has. When ctx
// ends, it cancels the calls and returns once they have stopped.
func Serve(ctx context.Context, conn *api.Conn, log *slog.Logger, offer api.Announcement, tools []Tool) error {
	shelf := NewShelf(ctx, conn, log, offer)
	shelf.Stock(tools)
	return shelf.Serve()
}

func (w *worker) check(_ context.Context, req api.Check) (api.Presence, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if cancel := w.cancels[req.Cancel]; cancel != nil {
		cancel()
	}
	return api.Presence{Incarnation: w.incarnation}, nil
}

// accept starts on a call unless it is already under way here. A call leaves
// w.cancels only once its result is stored, and from then on no claim is granted.
func (w *worker) accept(ctx context.Context, t Tool, call api.Call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped || ctx.Err() != nil || w.cancels[call.Call] != nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	w.cancels[call.Call] = cancel
	w.calls.Go(func() {
		if err := w.perform(ctx, t, call); err != nil {
			w.log.Warn("call not recorded", "call", call.Call, "error", err)
		}
		cancel()
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.cancels, call.Call)
	})
}

// takeTurn lets one call at a time change files for a session and its subagents.
func (w *worker) takeTurn(root string) (done func()) {
	mine := make(chan struct{})
	w.mu.Lock()
	ahead := w.writers[root]
	w.writers[root] = mine
	w.mu.Unlock()
	if ahead != nil {
		<-ahead
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if close(mine); w.writers[root] == mine {
			delete(w.writers, root)
		}
	}
}

func (w *worker) perform(ctx context.Context, t Tool, call api.Call) error {
	if t.Effect.Changes() && !call.ByUser {
		defer w.takeTurn(cmp.Or(call.Root, call.Session))()
	}
	if ctx.Err() != nil { // unclaimed, it goes to our successor
		return nil
	}
	claim, err := api.ClaimCall.Insist(w.reporting, w.conn, api.Claim{
		Session:     call.Session,
		ToolStarted: event.ToolStarted{Call: call.Call, Tool: call.Tool, Worker: w.name, Incarnation: w.incarnation},
	})
	if err != nil || !claim.Granted {
		return err
	}
	start := time.Now()
	result := w.run(ctx, t, call)
	finish := api.Finish{Session: call.Session, Output: result.Output, ToolFinished: event.ToolFinished{
		Call: call.Call, Tool: call.Tool, Incarnation: w.incarnation, Outcome: event.OK,
		Code: result.Code, Exit: result.Exit, MS: float64(time.Since(start).Microseconds()) / 1000,
	}}
	if result.Data != nil {
		finish.Data = event.JSON(result.Data)
	}
	switch {
	case result.Code != "" && ctx.Err() != nil:
		finish.Outcome, finish.Code = event.Cancelled, ""
	case result.Code != "":
		finish.Outcome = event.Failed
	}
	_, err = api.FinishCall.Insist(w.reporting, w.conn, finish)
	if api.Is(err, api.TooLarge) {
		finish.Outcome, finish.Code, finish.Data = event.Failed, "too_large", nil
		finish.Output = call.Tool + " ran, but its result is too large to keep; ask for less"
		_, err = api.FinishCall.Insist(w.reporting, w.conn, finish)
	}
	return err
}

// run keeps one tool's bug from ending the other calls of its worker.
func (w *worker) run(ctx context.Context, t Tool, call api.Call) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			w.log.Error("tool panicked", "tool", t.Name, "cause", cause, "stack", string(debug.Stack()))
			result = Fail("internal", "%s broke down: %v", t.Name, cause)
		}
	}()
	if ctx.Err() != nil {
		return Fail("cancelled", "The call was cancelled before it ran.")
	}
	return t.Run(ctx, call)
}
