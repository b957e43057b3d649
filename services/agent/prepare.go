package agent

import (
	"cmp"
	"context"
	"slices"

	"github.com/muyu-harness/muyu/services/agent/preset"
	"github.com/muyu-harness/muyu/services/agent/prompt"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// prepare gathers all that a new session fixes at its start.
func (a *agent) prepare(ctx context.Context, req api.StartRequest) (event.SessionStarted, error) {
	var none event.SessionStarted
	chosen, err := preset.Find(a.cfg, req.Preset)
	if err != nil {
		return none, err
	}
	offered, err := a.workers.tools(ctx, req.Runner)
	if err != nil {
		return none, err
	}
	tools, err := preset.Choose(chosen, offered)
	if err != nil {
		return none, err
	}
	workspace, err := api.InspectWorkspace.Call(ctx, a.conn, api.FolderRef{Cwd: req.Cwd, Runner: req.Runner})
	if err != nil {
		return none, err
	}
	guidance, err := api.ReadGuidance.Call(ctx, a.conn, api.FolderRef{Cwd: workspace.Cwd, Runner: req.Runner})
	if err != nil {
		return none, err
	}
	if !slices.ContainsFunc(tools, func(t event.ToolSpec) bool { return t.Name == "skill" }) {
		guidance.Skills = nil
	}

	now := a.cfg.Now()
	start := startIn(workspace, cmp.Or(req.Mode, chosen.Mode, now.Mode))
	if start.Runner = req.Runner; req.Runner != "" { // the same path on another host is another project
		start.Project = event.ProjectID(req.Runner + ":" + workspace.Cwd)
	}
	start.Preset, start.Budget = chosen.Name, now.Budget.Budget
	start.Model = event.Model{Name: cmp.Or(req.Model.Name, chosen.Model), Protocol: req.Model.Protocol}
	start.Body.System, start.Body.Tools = prompt.System(workspace, chosen, guidance), tools
	for _, file := range guidance.Instructions {
		start.Body.Instructions = append(start.Body.Instructions, file.Path)
	}
	return start, a.checkModel(ctx, start.Model)
}

func startIn(w api.Workspace, mode event.Mode) event.SessionStarted {
	start := event.SessionStarted{Project: event.ProjectID(w.Cwd), Mode: mode, Shell: w.Shell, Sandbox: w.Sandbox}
	start.Body.Cwd = w.Cwd
	return start
}
