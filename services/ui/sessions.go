package ui

import (
	"cmp"
	"context"
	"slices"

	"github.com/muyu-harness/muyu/shared/activity"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/transcript"
)

const defaultListLength = 200

// sessions is the list, by id.
type sessions map[string]*listed

type listed struct {
	api.Summary
	Activity activity.Activity `json:"activity"`
}

func sessionsFold() eventlog.Fold[sessions] {
	return eventlog.Fold[sessions]{
		Name: "sessions", Version: 2,
		Types: append(activity.Types(), event.TypeSessionStarted, event.TypeSessionConfigured, event.TypePresetChanged,
			event.TypeSessionRenamed, event.TypeSessionArchived, event.TypeHistoryInherited),
		Bare: []string{event.TypeToolFinished, event.TypePlanProposed, event.TypeHistoryInherited},
		New:  func() sessions { return sessions{} }, Apply: sessions.apply,
	}
}

func (all sessions) apply(e event.Event, payload any) {
	if p, ok := payload.(*event.SessionStarted); ok && all[e.Session] == nil {
		all[e.Session] = &listed{Summary: api.Summary{Session: e.Session, Cwd: p.Body.Cwd, Mode: p.Mode, Manual: p.Manual, Parent: p.Lineage.Parent}}
	}
	s := all[e.Session]
	if s == nil {
		return
	}
	switch p := payload.(type) {
	case *event.SessionConfigured:
		s.Mode = cmp.Or(p.Mode, s.Mode)
	case *event.PresetChanged:
		s.Mode = p.Mode
	case *event.HistoryInherited:
		s.From = p.From
	case *event.MessageQueued, *event.ToolRequested:
		if s.Archived = false; s.Title == "" && !s.Manual {
			s.Title = transcript.Headline(p)
		}
	case *event.SessionRenamed: // tidying up is not use, so the order stays
		s.Title = p.Body.Title
		return
	case *event.SessionArchived:
		s.Archived = p.Archived
		return
	case *event.SessionDeleted:
		delete(all, e.Session)
	}
	s.Activity.Apply(payload)
	s.Status, s.Updated, s.Seq = s.Activity.Status(), e.Time, e.Seq
}

// root is the session that id works for, or id itself. It is nil if there is no such session.
func (all sessions) root(id string) *listed {
	s := all[id]
	for n := 0; s != nil && all[s.Parent] != nil && n < len(all); n++ {
		s = all[s.Parent]
	}
	return s
}

func serveSessionList(conn *api.Conn, projection *eventlog.Projection[sessions], cfg config.Config) {
	api.ListSessions.Handle(conn, func(ctx context.Context, req api.ListRequest) (list api.SessionList, err error) {
		if req.Cwd != "" {
			workspace, err := api.InspectWorkspace.Call(ctx, conn, api.FolderRef{Cwd: req.Cwd})
			if err != nil && !api.Is(err, api.Invalid) { // a folder that is gone keeps its sessions
				return list, err
			}
			req.Cwd = cmp.Or(workspace.Cwd, req.Cwd)
		}
		err = projection.View(ctx, func(all sessions, seq int64) { list = all.list(req, seq) })
		list.Mode = cfg.Now().Mode
		return list, err
	})
}

func (all sessions) list(req api.ListRequest, seq int64) api.SessionList {
	var found []*listed
	waiting := map[*listed]bool{} // for a person, through a subagent
	for _, s := range all {
		if req.Session == s.Session || req.Session == "" && s.Parent == req.Parent && s.Archived == req.Archived && (req.Cwd == "" || req.Cwd == s.Cwd) {
			found = append(found, s)
		}
		if s.Status == api.NeedsYou {
			waiting[all.root(s.Session)], waiting[all[s.Parent]] = true, true
		}
	}
	rank := func(s *listed) int64 {
		if req.Active && (waiting[s] || s.Status == api.NeedsYou || s.Status == api.Running) {
			return seq + s.Seq
		}
		return s.Seq
	}
	slices.SortFunc(found, func(a, b *listed) int { return cmp.Compare(rank(b), rank(a)) })
	list := api.SessionList{Seq: seq, Total: len(found), Sessions: []api.Summary{}}
	found = found[min(req.Offset, len(found)):]
	for _, s := range found[:min(cmp.Or(req.Limit, defaultListLength), len(found))] {
		summary := s.Summary
		if waiting[s] {
			summary.Status = api.NeedsYou
		}
		list.Sessions = append(list.Sessions, summary)
	}
	return list
}
