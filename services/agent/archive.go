package agent

import (
	"context"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/transcript"
)

// maxRead leaves room for the events that a fork drops.
const maxRead = api.MaxMessage * 5 / 4

// serveArchive serves the operations on the sessions that are kept, and sees deletions through.
func (a *agent) serveArchive() {
	api.RenameSession.Handle(a.conn, func(_ context.Context, req api.RenameRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return []event.Event{s.Rename(req.Title)}, nil })
	})
	api.ArchiveSession.Handle(a.conn, func(_ context.Context, req api.ArchiveRequest) (api.Done, error) {
		return a.change(req.Session, func(s *session.State) ([]event.Event, error) { return []event.Event{s.Archive(req.Archived)}, nil })
	})
	api.ForkSession.Handle(a.conn, a.fork)
	api.ImportSession.Handle(a.conn, func(ctx context.Context, req api.ImportRequest) (api.SessionRef, error) {
		start, err := a.prepare(ctx, api.StartRequest{Cwd: req.Cwd})
		if err != nil {
			return api.SessionRef{}, err
		}
		var events []event.Event
		for _, e := range req.Events {
			events = append(events, transcript.Unpack(e)...)
		}
		return a.inherit(start, "", transcript.Title(events), events)
	})
	e := &eraser{agent: a}
	api.DeleteSession.Handle(a.conn, e.delete)
	a.group.Go(func() error { return e.run(a.ctx) })
}

// fork keeps the system prompt and the tools, so that the provider's cache still holds.
func (a *agent) fork(ctx context.Context, req api.ForkRequest) (ref api.SessionRef, err error) {
	start, err := a.setup(req.Session)
	switch {
	case err != nil:
	case start.Manual:
		err = api.Errorf(api.Conflict, "session %s holds direct tool calls only, and no conversation to fork", req.Session)
	case start.Lineage.Parent != "": // its prompt and tools are a helper's
		start, err = a.prepare(ctx, api.StartRequest{Cwd: start.Body.Cwd, Runner: start.Runner, Preset: start.Preset, Mode: start.Mode, Model: start.Model})
	}
	if err != nil {
		return ref, err
	}
	original, err := transcript.Open(ctx, a.conn, req.Session)
	if err != nil {
		return ref, err
	}
	events, err := forkedEvents(ctx, original, req)
	if err != nil {
		return ref, err
	}
	return a.inherit(start, req.Session, original.Title, events)
}

// forkedEvents reads no further than a fork could reach.
func forkedEvents(ctx context.Context, original transcript.Transcript, req api.ForkRequest) ([]event.Event, error) {
	var events []event.Event
	size := 0
	err := original.Each(ctx, func(e event.Event) error {
		if events, size = append(events, e), size+len(e.Body); size > maxRead {
			return tooLongToCopy()
		}
		return nil
	})
	if req.At == "" || err != nil && size <= maxRead {
		return events, err
	}
	cut, cutErr := session.Cut(events, req.At, req.Before)
	if err != nil && (cutErr != nil || len(cut) == len(events)) {
		return nil, err
	}
	return cut, cutErr
}

func tooLongToCopy() error {
	return api.Errorf(api.TooLarge, "the conversation is over %d MiB; fork from an earlier message", api.MaxMessage>>20)
}

// inherit stores a new session in one batch, so that it is whole or absent.
func (a *agent) inherit(start event.SessionStarted, from, title string, events []event.Event) (api.SessionRef, error) {
	id := event.NewID()
	_, err := a.decide(id, func(s *session.State) ([]event.Event, error) { return s.Inherit(start, from, title, events) })
	if api.Is(err, api.TooLarge) {
		err = tooLongToCopy()
	}
	return api.SessionRef{Session: id}, err
}
