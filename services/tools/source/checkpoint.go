package source

import (
	"context"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/tool"
)

const (
	// beginLimit outlasts a folder's first scan.
	beginLimit = time.Minute
	// endLimit is short, since a runner that is not told goes by the call's result.
	endLimit = time.Second
)

// undoable has the runner record what a tool changes in the call's folder.
func (s *Set) undoable(t tool.Tool) tool.Tool {
	if !t.Effect.Changes() {
		return t
	}
	return tool.Tool{ToolSpec: t.ToolSpec, Run: func(ctx context.Context, call api.Call) tool.Result {
		step := call
		step.Args = nil
		defer func() {
			ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), endLimit)
			defer cancel()
			_, _ = api.EndChanges.Try(ending, s.conn, step)
		}()
		beginning, cancel := context.WithTimeout(ctx, beginLimit)
		defer cancel()
		if _, err := api.BeginChanges.Insist(beginning, s.conn, step); err != nil {
			return tool.Fail("unavailable", "the call did not run, because it could not have been undone: %v", err)
		}
		return t.Run(ctx, call)
	}}
}
