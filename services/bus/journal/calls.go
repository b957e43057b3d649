package journal

import (
	"context"
	"encoding/json"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// checkCall settles the races over a tool call, which only the one writer can:
// a finished call cannot be claimed, and a result must name the claim that stands.
func (t *tx) checkCall(e entry) error {
	switch p := e.payload.(type) {
	case *event.ToolStarted:
		result, err := t.find(event.ResultID(p.Call))
		if result != nil {
			return api.Errorf(api.Conflict, "call %s already has a result", p.Call)
		}
		return err
	case *event.ToolFinished:
		claim, err := t.find(event.ClaimID(p.Call))
		if err == nil && (holder(claim) != p.Incarnation || claim != nil && claim.Session != e.Session) {
			return api.Errorf(api.Conflict, "call %s is not claimed by incarnation %q", p.Call, p.Incarnation)
		}
		return err
	}
	return nil
}

// holder is the incarnation that a tool.started names.
func holder(claim *event.Event) string {
	var started event.ToolStarted
	if claim != nil {
		_ = json.Unmarshal(claim.Data, &started) // it was checked on the way in
	}
	return started.Incarnation
}

func (j *Journal) claim(ctx context.Context, req api.Claim) (api.Claimed, error) {
	if req.Call == "" || req.Incarnation == "" || !event.ValidName(req.Worker) {
		return api.Claimed{}, api.Errorf(api.Invalid, `a claim needs "call", "worker" and "incarnation"`)
	}
	reply, err := j.append(ctx, api.AppendRequest{Events: []event.Event{event.New(event.ClaimID(req.Call), req.Session, req.ToolStarted)}})
	if api.Is(err, api.Conflict) {
		return api.Claimed{}, nil
	} else if err != nil {
		return api.Claimed{}, err
	}
	earlier := reply.Events[0].Existing
	return api.Claimed{Granted: earlier == nil || holder(earlier) == req.Incarnation}, nil
}

func (j *Journal) finish(ctx context.Context, req api.Finish) (api.None, error) {
	req.Body.Output, req.Body.Data = req.Output, req.Data
	_, err := j.append(ctx, api.AppendRequest{Events: []event.Event{event.New(event.ResultID(req.Call), req.Session, req.ToolFinished)}})
	return api.None{}, err
}
