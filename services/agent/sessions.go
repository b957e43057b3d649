package agent

import (
	"cmp"
	"context"

	"github.com/muyu-harness/muyu/services/agent/prompt"
	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// serveSessions hands each operation on a session or its queue to the state machine.
func (a *agent) serveSessions() {
	run := a.cfg.Run
	api.StartSession.Handle(a.conn, a.startSession)
	api.ConfigureSession.Handle(a.conn, func(ctx context.Context, req api.ConfigureRequest) (api.Done, error) {
		if err := a.checkModel(ctx, req.Model); err != nil {
			return api.Done{}, err
		}
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Configure(req), nil })
	})
	api.StopSession.Handle(a.conn, func(_ context.Context, req api.StopRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Stop(req.Client, "user"), nil })
	})
	api.ResumeSession.Handle(a.conn, func(_ context.Context, req api.ResumeRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Resume(req.Attachment, run) })
	})
	api.SendMessage.Handle(a.conn, func(_ context.Context, req api.SendRequest) (api.Sent, error) {
		req.Message = cmp.Or(req.Message, event.NewID())
		done, err := a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Send(req, run) })
		return api.Sent{Message: req.Message, Seq: done.Seq}, err
	})
	api.EditMessage.Handle(a.conn, func(_ context.Context, req api.EditRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Edit(req, run) })
	})
	api.DeleteMessage.Handle(a.conn, func(_ context.Context, req api.MessageRef) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Delete(req.Message) })
	})
	api.ReorderQueue.Handle(a.conn, func(_ context.Context, req api.ReorderRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Reorder(req.Order) })
	})
}

// change is decide for a session that must exist.
func (a *agent) change(id string, f decision) (api.Done, error) {
	seq, err := a.decide(id, func(s *session.State) ([]event.Event, error) {
		if s.Start == nil {
			return nil, api.Errorf(api.NotFound, "there is no session %q", id)
		}
		return f(s)
	})
	return api.Done{Seq: seq}, err
}

func (a *agent) startSession(ctx context.Context, req api.StartRequest) (api.SessionRef, error) {
	tools, err := a.workers.tools(ctx)
	if err != nil {
		return api.SessionRef{}, err
	}
	workspace, err := api.InspectWorkspace.Call(ctx, a.conn, api.FolderRef{Cwd: req.Cwd})
	if err != nil {
		return api.SessionRef{}, err
	}
	if err := a.checkModel(ctx, req.Model); err != nil {
		return api.SessionRef{}, err
	}
	start := startIn(workspace, cmp.Or(req.Mode, a.cfg.Mode))
	start.Model, start.Body.System, start.Body.Tools = req.Model, prompt.System(workspace), tools
	id := cmp.Or(req.Session, event.NewID())
	return api.SessionRef{Session: id}, a.create(id, start)
}

// checkModel fails for a name that no provider has.
func (a *agent) checkModel(ctx context.Context, model event.Model) (err error) {
	if model.Name != "" {
		_, err = api.DescribeModel.Call(ctx, a.conn, api.DescribeRequest{Model: model.Name})
	}
	return err
}

func startIn(w api.Workspace, mode event.Mode) event.SessionStarted {
	start := event.SessionStarted{Project: event.ProjectID(w.Cwd), Mode: mode, Shell: w.Shell, Sandbox: w.Sandbox}
	start.Body.Cwd = w.Cwd
	return start
}

// create starts the session unless it exists.
func (a *agent) create(id string, start event.SessionStarted) error {
	_, err := a.decide(id, func(s *session.State) ([]event.Event, error) {
		switch {
		case s.Start == nil:
			return []event.Event{event.New(id+".started", id, start)}, nil
		case s.Start.Project != start.Project:
			return nil, api.Errorf(api.Conflict, "session %s exists already, in another folder", id)
		}
		return nil, nil
	})
	return err
}
