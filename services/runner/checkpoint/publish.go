package checkpoint

import (
	"cmp"
	"errors"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

// hold keeps the content of a call's changes in the store.
func (r *Recorder) hold(call api.Call, changes []event.FileChange) error {
	return r.store.hold(cmp.Or(call.Root, call.Session), event.CheckpointID(call.Call), changes)
}

// publish appends a checkpoint whose content is already held.
func (r *Recorder) publish(w *workspace, call api.Call, id string, record event.CheckpointRecorded) {
	step, err := r.stepOf(w, call)
	if err == nil {
		record.Call, record.Tool, record.Step = step.Call, step.Tool, step.Step
		record.Files = len(withoutParents(record.Body.Changes))
		_, err = eventlog.Append(r.ctx, r.conn, event.New(id, step.Session, record))
	}
	if err != nil {
		r.cfg.Log.Warn("checkpoint not recorded", "call", call.Call, "error", err)
	}
}

// stepOf returns the call whose step a change counts as. All that a subagent
// does counts as the call in the top session that it came from, so that it is reviewed and undone there.
func (r *Recorder) stepOf(w *workspace, call api.Call) (api.Call, error) {
	if call.Root == "" {
		return call, nil
	}
	if task, known := w.tasks[call.Session]; known {
		return task, nil
	}
	child := call.Session
	for {
		start, err := r.startOf(r.ctx, child)
		if err != nil {
			return call, err
		} else if start.Lineage.Parent == call.Root {
			break
		}
		child = start.Lineage.Parent
	}
	calls := numbering{}
	var task api.Call
	err := r.fold(r.ctx, call.Root, "model.replied,tool.requested,subagent.started", func(_ event.Event, payload any) {
		calls.apply(payload)
		if p, ok := payload.(*event.SubagentStarted); ok && p.Subagent == child {
			task = calls[p.Call]
		}
	})
	if err != nil || task.Call == "" {
		return call, cmp.Or(err, errors.New("no call started its subagent"))
	}
	task.Session = call.Root
	w.tasks[call.Session] = task
	return task, nil
}

// numbering is a fold that gives a session's calls their steps, as the agent does.
type numbering map[string]api.Call

func (n numbering) apply(payload any) {
	switch p := payload.(type) {
	case *event.ModelReplied:
		for _, c := range p.Body.Calls {
			n[c.Call] = api.Call{Call: c.Call, Tool: c.Tool, Step: len(n) + 1}
		}
	case *event.ToolRequested:
		n[p.Call] = api.Call{Call: p.Call, Tool: p.Tool, Step: len(n) + 1}
	}
}
