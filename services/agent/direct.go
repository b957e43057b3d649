package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

func (a *agent) serveTools() {
	api.ListTools.Handle(a.conn, func(ctx context.Context, _ api.None) (api.ToolList, error) {
		tools, err := a.workers.tools(ctx, "")
		return api.ToolList{Tools: tools}, err
	})
	api.RunTool.Handle(a.conn, a.runTool)
}

// runTool makes a person's own call.
func (a *agent) runTool(ctx context.Context, req api.RunRequest) (reply api.RunReply, err error) {
	if err := a.checkTool(ctx, req.Tool); err != nil {
		return reply, err
	}
	if reply.Session = req.Session; req.Session == "" {
		if reply.Session, err = a.manualSession(ctx, req.Cwd); err != nil {
			return reply, err
		}
	}
	req.Call = cmp.Or(req.Call, event.NewID())
	requested, err := a.change(reply.Session, func(s *session.State) ([]event.Event, error) {
		e := s.Request(req, a.cfg.Run)
		reply.Call = e.ID
		return []event.Event{e}, nil
	})
	if err != nil || req.Detach {
		return reply, err
	}
	err = a.awaitResult(ctx, &reply, requested.Seq)
	return reply, err
}

func (a *agent) checkTool(ctx context.Context, name string) error {
	if builtIn, err := a.workers.isBuiltIn(ctx, name); builtIn || err != nil {
		return err
	}
	tools, err := a.workers.tools(ctx, "")
	var names []string
	for _, t := range tools {
		names = append(names, t.Name)
	}
	if err == nil && !slices.Contains(names, name) {
		return api.Errorf(api.NotFound, "there is no tool named %q; the tools are %s", name, strings.Join(names, ", "))
	}
	return err
}

const manualPrefix = "manual-"

// isFoldersOwn reports whether an id is one that manualSession gives.
func isFoldersOwn(session string) bool {
	project, ok := strings.CutPrefix(session, manualPrefix)
	return ok && len(project) == len(event.ProjectID("")) && strings.Trim(project, "0123456789abcdef") == ""
}

// manualSession returns the one session that holds a folder's direct calls.
func (a *agent) manualSession(ctx context.Context, cwd string) (string, error) {
	workspace, err := api.InspectWorkspace.Call(ctx, a.conn, api.FolderRef{Cwd: cwd})
	if err != nil {
		return "", err
	}
	start := startIn(workspace, event.Full)
	start.Manual = true
	id := manualPrefix + start.Project
	return id, a.create(id, start)
}

func (a *agent) awaitResult(ctx context.Context, reply *api.RunReply, after int64) error {
	q := api.Query{After: after, Session: reply.Session, Type: event.TypeToolFinished}
	return eventlog.Until(ctx, a.conn, q, func(_ event.Event, payload any) bool {
		p := payload.(*event.ToolFinished)
		if p.Call == reply.Call {
			reply.Outcome, reply.Output, reply.Data = p.Outcome, p.Body.Output, p.Body.Data
		}
		return p.Call == reply.Call
	})
}
