package agent

import (
	"cmp"
	"context"

	"github.com/muyu-harness/muyu/services/agent/prompt"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// prepare gathers all that a new session fixes at its start.
func (a *agent) prepare(ctx context.Context, req api.StartRequest) (event.SessionStarted, error) {
	tools, err := a.workers.tools(ctx)
	if err != nil {
		return event.SessionStarted{}, err
	}
	workspace, err := api.InspectWorkspace.Call(ctx, a.conn, api.FolderRef{Cwd: req.Cwd})
	if err != nil {
		return event.SessionStarted{}, err
	}
	start := startIn(workspace, cmp.Or(req.Mode, a.cfg.Mode))
	start.Model, start.Budget, start.Body.System, start.Body.Tools = req.Model, a.cfg.Budget.Budget, prompt.System(workspace), tools
	return start, a.checkModel(ctx, start.Model)
}

func startIn(w api.Workspace, mode event.Mode) event.SessionStarted {
	start := event.SessionStarted{Project: event.ProjectID(w.Cwd), Mode: mode, Shell: w.Shell, Sandbox: w.Sandbox}
	start.Body.Cwd = w.Cwd
	return start
}
