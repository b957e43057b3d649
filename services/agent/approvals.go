package agent

import (
	"context"
	"slices"

	"github.com/muyu-harness/muyu/services/agent/session"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

func (a *agent) serveApprovals() {
	api.ListApprovals.Handle(a.conn, func(ctx context.Context, _ api.None) (list api.ApprovalList, err error) {
		err = a.index.View(ctx, func(x *index, _ int64) { list.Approvals = append([]api.Approval{}, x.Approvals...) })
		return list, err
	})
	api.AnswerApproval.Handle(a.conn, func(_ context.Context, req api.AnswerRequest) (api.Done, error) {
		var parent string
		done, err := a.change(req.Session, func(s *session.State) ([]event.Event, error) {
			parent = s.Start.Lineage.Parent
			return s.Answer(req, a.cfg.Run)
		})
		if err == nil {
			err = a.unpauseAncestors(parent)
		}
		return done, err
	})
	api.ListPermissions.Handle(a.conn, func(ctx context.Context, req api.FolderRef) (api.PermissionList, error) {
		_, rules, err := a.permissions(ctx, req.Cwd)
		return api.PermissionList{Rules: rules}, err
	})
	api.RevokePermission.Handle(a.conn, a.revoke)
}

func (a *agent) permissions(ctx context.Context, cwd string) (project string, rules []string, err error) {
	workspace, err := api.InspectWorkspace.Call(ctx, a.conn, api.FolderRef{Cwd: cwd})
	if err != nil {
		return "", nil, err
	}
	project = event.ProjectID(workspace.Cwd)
	err = a.index.View(ctx, func(x *index, _ int64) { rules = append([]string{}, x.Rules[project]...) })
	return project, rules, err
}

// revoke returns once no session can use the rule.
func (a *agent) revoke(ctx context.Context, req api.RevokeRequest) (api.None, error) {
	project, rules, err := a.permissions(ctx, req.Cwd)
	if err != nil {
		return api.None{}, err
	}
	if !slices.Contains(rules, req.Rule) {
		return api.None{}, api.Errorf(api.NotFound, "this folder has no rule %q", req.Rule)
	}
	var revoked []event.Event
	if err := a.index.View(ctx, func(x *index, _ int64) { revoked = x.revocations(project, req.Rule) }); err != nil {
		return api.None{}, err
	}
	if _, err := eventlog.Append(ctx, a.conn, revoked...); err != nil {
		return api.None{}, err
	}
	return api.None{}, a.index.View(ctx, func(*index, int64) {})
}
