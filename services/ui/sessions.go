package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/activity"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const titleLength, defaultListLength = 80, 200

// sessions is the list, by id.
type sessions map[string]*listed

type listed struct {
	api.Summary
	Activity activity.Activity `json:"activity"`
}

func sessionsFold() eventlog.Fold[sessions] {
	return eventlog.Fold[sessions]{
		Name: "sessions", Version: 1, Types: append(activity.Types(), event.TypeSessionStarted, event.TypeSessionConfigured),
		Bare: activity.Bare(), New: func() sessions { return sessions{} }, Apply: sessions.apply,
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
	case *event.MessageQueued:
		if s.Title == "" {
			s.Title = title(p.Body.Text)
		}
	}
	s.Activity.Apply(payload)
	s.Status, s.Updated, s.Seq = s.Activity.Status(), e.Time, e.Seq
}

func title(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := []rune(strings.TrimSpace(line[:min(len(line), 5*titleLength)]))
	if len(runes) > titleLength {
		return string(runes[:titleLength]) + "…"
	}
	return string(runes)
}

func serveSessionList(conn *api.Conn, projection *eventlog.Projection[sessions], defaultMode event.Mode) {
	api.ListSessions.Handle(conn, func(ctx context.Context, req api.ListRequest) (list api.SessionList, err error) {
		if req.Cwd != "" {
			workspace, err := api.InspectWorkspace.Call(ctx, conn, api.FolderRef{Cwd: req.Cwd})
			if err != nil && !api.Is(err, api.Invalid) { // a folder that is gone keeps its sessions
				return list, err
			}
			req.Cwd = cmp.Or(workspace.Cwd, req.Cwd)
		}
		err = projection.View(ctx, func(all sessions, seq int64) { list = all.list(req, seq) })
		list.Mode = defaultMode
		return list, err
	})
}

func (all sessions) list(req api.ListRequest, seq int64) api.SessionList {
	var found []*listed
	for _, s := range all {
		if s.Parent == req.Parent && (req.Cwd == "" || req.Cwd == s.Cwd) {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b *listed) int { return cmp.Compare(b.Seq, a.Seq) })
	list := api.SessionList{Seq: seq, Total: len(found), Sessions: []api.Summary{}}
	found = found[min(req.Offset, len(found)):]
	for _, s := range found[:min(cmp.Or(req.Limit, defaultListLength), len(found))] {
		list.Sessions = append(list.Sessions, s.Summary)
	}
	return list
}
