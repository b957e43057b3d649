package agent

import (
	"slices"

	"github.com/muyu-harness/muyu/shared/activity"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// index is what the agent knows across sessions without loading any.
type index struct {
	Sessions  map[string]*activity.Activity `json:"sessions"` // those with something unfinished
	Approvals []api.Approval                `json:"approvals"`
	Rules     map[string][]string           `json:"rules"` // by project; a list is replaced, never changed
}

func indexFold() eventlog.Fold[*index] {
	return eventlog.Fold[*index]{
		Name: "agent", Version: 1, Types: append(activity.Types(), event.TypePermissionRevoked),
		Bare: append(activity.Bare(), event.TypeMessageQueued), Apply: (*index).apply,
		New: func() *index {
			return &index{Sessions: map[string]*activity.Activity{}, Rules: map[string][]string{}}
		},
	}
}

func (x *index) apply(e event.Event, payload any) {
	if e.Session != "" {
		if x.Sessions[e.Session] == nil {
			x.Sessions[e.Session] = &activity.Activity{}
		}
		a := x.Sessions[e.Session]
		if a.Apply(payload); !a.Turn && a.Queued == 0 && !a.Working() {
			delete(x.Sessions, e.Session)
		}
		x.Approvals = slices.DeleteFunc(x.Approvals, func(p api.Approval) bool {
			return p.Session == e.Session && !slices.Contains(a.Approvals, p.Call)
		})
	}
	switch p := payload.(type) {
	case *event.ApprovalRequested:
		x.Approvals = append(x.Approvals, api.Approval{
			Session: e.Session, Call: p.Call, Tool: p.Tool, Reason: p.Reason, Time: e.Time,
			Args: p.Body.Args, Cwd: p.Body.Cwd, Note: p.Body.Note, Rules: p.Body.Rules,
		})
	case *event.ApprovalAnswered:
		if p.Always {
			x.Rules[p.Project] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.Rules[p.Project], p.Body.Rules))))
		}
	case *event.PermissionRevoked:
		x.Rules[p.Project] = slices.DeleteFunc(slices.Clone(x.Rules[p.Project]), func(rule string) bool { return rule == p.Body.Rule })
	}
}
