package agent

import (
	"cmp"
	"context"
	"strings"

	"github.com/muyu-harness/muyu/services/agent/preset"
	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// serveSessions hands each operation on a session or its queue to the state machine.
func (a *agent) serveSessions() {
	run := a.cfg.Run
	api.StartSession.Handle(a.conn, a.startSession)
	api.SettleSessions.Handle(a.conn, a.settle)
	api.ListPresets.Handle(a.conn, func(context.Context, api.None) (api.PresetList, error) { return preset.List(a.cfg), nil })
	api.ConfigureSession.Handle(a.conn, a.configure)
	api.CompactSession.Handle(a.conn, func(_ context.Context, req api.CompactRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Compact(req.Attachment, run) })
	})
	api.ApprovePlan.Handle(a.conn, func(_ context.Context, req api.PlanRequest) (api.Sent, error) {
		if req.Mode = cmp.Or(req.Mode, a.cfg.Now().Mode); req.Mode == event.Plan {
			req.Mode = event.Auto
		}
		message := event.NewID()
		done, err := a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.ApprovePlan(req, message, run) })
		return api.Sent{Message: message, Seq: done.Seq}, err
	})
	api.StopSession.Handle(a.conn, func(_ context.Context, req api.StopRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Stop(req.Client, "user"), nil })
	})
	api.ResumeSession.Handle(a.conn, func(_ context.Context, req api.ResumeRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Resume(req.Attachment, run) })
	})
	api.SendMessage.Handle(a.conn, func(ctx context.Context, req api.SendRequest) (api.Sent, error) {
		if err := a.checkImages(ctx, req); err != nil {
			return api.Sent{}, err
		}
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

// setup returns a copy of a session's current settings.
func (a *agent) setup(id string) (start event.SessionStarted, err error) {
	_, err = a.change(id, func(s *session.State) ([]event.Event, error) {
		start = *s.Start
		return nil, nil
	})
	return start, err
}

func (a *agent) create(id string, start event.SessionStarted) error {
	_, err := a.decide(id, func(s *session.State) ([]event.Event, error) { return s.Create(start) })
	return err
}

func (a *agent) startSession(ctx context.Context, req api.StartRequest) (api.SessionRef, error) {
	if isFoldersOwn(req.Session) {
		return api.SessionRef{}, api.Errorf(api.Invalid, "the id %s is kept for a folder's direct tool calls; choose another", req.Session)
	}
	start, err := a.prepare(ctx, req)
	if err != nil {
		return api.SessionRef{}, err
	}
	id := cmp.Or(req.Session, event.NewID())
	return api.SessionRef{Session: id}, a.create(id, start)
}

func (a *agent) configure(ctx context.Context, req api.ConfigureRequest) (api.Done, error) {
	now, err := a.setup(req.Session)
	if err == nil {
		err = a.checkModel(ctx, req.Model)
	}
	if err == nil && req.Preset != "" && !strings.EqualFold(req.Preset, now.Preset) {
		if now, err = a.prepare(ctx, api.StartRequest{Cwd: now.Body.Cwd, Runner: now.Runner, Preset: req.Preset}); err == nil {
			_, err = a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.ChangePreset(now) })
		}
	}
	if err != nil {
		return api.Done{}, err
	}
	return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return s.Configure(req) })
}

// checkModel fails for a name that no provider has.
func (a *agent) checkModel(ctx context.Context, model event.Model) (err error) {
	if model.Name != "" {
		_, err = api.DescribeModel.Call(ctx, a.conn, api.DescribeRequest{Model: model.Name})
	}
	return err
}

// checkImages refuses images that the session's model would never see.
func (a *agent) checkImages(ctx context.Context, req api.SendRequest) error {
	if len(req.Images) == 0 {
		return nil
	}
	start, err := a.setup(req.Session)
	if err != nil {
		return err
	}
	model, err := api.DescribeModel.Call(ctx, a.conn, api.DescribeRequest{Model: start.Model.Name})
	if err == nil && !model.Images {
		return api.Errorf(api.Invalid, "the model %s takes no images; choose one that does, or set images = true for it (see docs/models.md)", model.Model)
	}
	return err
}
