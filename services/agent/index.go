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
	Rules     map[string][]string           `json:"rules"`   // by project; a list is replaced, never changed
	Grants    []grant                       `json:"grants"`  // what Rules is made from
	Deleted   map[string]event.Event        `json:"deleted"` // the session.deleted of those that are not erased yet

	Automation automated `json:"automation"`
}

// grant is a rule, and the session in whose log it is. It ends with that session, as it would in a replay.
type grant struct{ Project, Rule, Session string }

func indexFold() eventlog.Fold[*index] {
	return eventlog.Fold[*index]{
		Name: "agent", Version: 4, Types: append(activity.Types(), event.TypePermissionRevoked, event.TypeSessionErased, automatedTypes),
		Bare: append(activity.Bare(), event.TypeMessageQueued), Apply: (*index).apply,
		New: func() *index {
			return &index{Sessions: map[string]*activity.Activity{}, Rules: map[string][]string{}, Deleted: map[string]event.Event{}, Automation: newAutomated()}
		},
	}
}

func (x *index) apply(e event.Event, payload any) {
	x.Automation.apply(e, payload)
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
			for _, rule := range p.Body.Rules {
				x.Grants = append(x.Grants, grant{p.Project, rule, e.Session})
			}
			x.listRules(p.Project)
		}
	case *event.PermissionRevoked:
		x.withdraw(func(g grant) bool { return g.Project == p.Project && g.Rule == p.Body.Rule })
	case *event.SessionDeleted:
		x.Deleted[e.Session] = e
		x.withdraw(func(g grant) bool { return g.Session == e.Session })
	case *event.SessionErased:
		delete(x.Deleted, e.Session)
	}
}

func (x *index) withdraw(ends func(grant) bool) {
	if slices.ContainsFunc(x.Grants, ends) {
		x.Grants = slices.DeleteFunc(x.Grants, ends)
		for project := range x.Rules {
			x.listRules(project)
		}
	}
}

func (x *index) listRules(project string) {
	var rules []string
	for _, g := range x.Grants {
		if g.Project == project {
			rules = append(rules, g.Rule)
		}
	}
	slices.Sort(rules)
	x.Rules[project] = slices.Compact(rules)
}

// revocations withdraws a rule in each session that gave it, so that its text is erased with theirs.
func (x *index) revocations(project, rule string) (events []event.Event) {
	revoked := event.PermissionRevoked{Project: project}
	revoked.Body.Rule = rule
	for _, g := range x.Grants {
		if g.Project == project && g.Rule == rule {
			events = append(events, event.New(event.NewID(), g.Session, revoked))
		}
	}
	return events
}
