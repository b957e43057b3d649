package session

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strconv"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Cut returns the events up to and with the message or reply that has the id or seq at, or
// else up to just before it. A reply keeps its calls' results, and a message counts
// from when the model got it.
func Cut(events []event.Event, at string, before bool) ([]event.Event, error) {
	i := slices.IndexFunc(events, func(e event.Event) bool { return e.ID == at || strconv.FormatInt(e.Seq, 10) == at })
	if i < 0 {
		return nil, api.Errorf(api.NotFound, "the session has no event with the id or seq %q; `muyu events --session ID` lists them", at)
	}
	if events[i].Type == event.TypeMessageQueued || events[i].Type == event.TypeMessageEdited {
		message := messageOf(events[i])
		entry := slices.IndexFunc(events[i:], func(e event.Event) bool { return enters(e) && messageOf(e) == message })
		if entry < 0 {
			return nil, api.Errorf(api.Conflict, "the model has not had that message; fork from an earlier one")
		}
		i += entry
	}
	if before {
		return events[:i], nil
	}
	if next := slices.IndexFunc(events[i+1:], interposes); next >= 0 {
		return events[:i+1+next], nil
	}
	return events, nil
}

// enters reports whether e can take a message from the queue into the history.
func enters(e event.Event) bool {
	return e.Type == event.TypeTurnStarted || e.Type == event.TypeMessageDelivered
}

// interposes reports whether e can add to the history, and so must not come between a call and its result.
func interposes(e event.Event) bool {
	return enters(e) || e.Type == event.TypeModelReplied || e.Type == event.TypeModelFailed || e.Type == event.TypeCompactionStarted
}

// messageOf names the message that e is about, if any.
func messageOf(e event.Event) string {
	var about struct{ Message string }
	_ = json.Unmarshal(e.Data, &about) // what does not decode is refused later
	return about.Message
}

// past is the part of a log that makes a conversation, with nothing left open.
// Whatever it is made from, the history that it gives is one that providers accept.
type past struct {
	events   []event.Event
	entered  map[string]bool
	calls    []event.ModelCall // with no result yet
	turn     *event.TurnStarted
	answered bool
}

func tidy(events []event.Event) ([]event.Event, error) {
	p := past{entered: map[string]bool{}}
	for _, e := range events {
		if enters(e) {
			p.entered[messageOf(e)] = true
		}
	}
	for i, e := range events {
		payload, err := e.Payload()
		if err == nil {
			err = p.add(e, payload)
		}
		if err != nil {
			return nil, api.Errorf(api.Invalid, "event %d (%s): %v", i+1, e.Type, err)
		}
	}
	p.closeTurn()
	return p.events, nil
}

func (p *past) add(e event.Event, payload any) error {
	if interposes(e) || e.Type == event.TypeTurnFinished {
		p.closeCalls()
	}
	keep := true
	var err error
	switch v := payload.(type) {
	case *event.SessionStarted: // of the settings, the history shows only when the model was told of plan mode
		payload = &event.SessionConfigured{Mode: v.Mode}
	case *event.PresetChanged:
		payload = &event.SessionConfigured{Mode: v.Mode}
	case *event.SessionConfigured:
		payload, keep = &event.SessionConfigured{Mode: v.Mode}, v.Mode != ""
	case *event.MessageQueued:
		keep, err = p.entered[v.Message], api.SendRequest{Text: "images", Images: v.Body.Images}.Validate()
	case *event.MessageEdited:
		keep = p.entered[v.Message]
	case *event.TurnStarted:
		p.closeTurn()
		p.turn, p.answered = v, v.Compact
	case *event.MessageDelivered:
		p.answered = false
	case *event.TurnFinished:
		p.turn = nil
	case *event.ModelReplied:
		if err = checkCalls(v.Body.Calls); !v.Summary {
			p.calls, p.answered = v.Body.Calls, len(v.Body.Calls) == 0
		}
	case *event.ToolFinished:
		p.calls = slices.DeleteFunc(p.calls, func(c event.ModelCall) bool { return c.Call == v.Call })
	case *event.ModelFailed, *event.CompactionStarted, *event.ToolRequested, *event.NoticePosted, *event.TodoUpdated:
	default:
		keep = false
	}
	if keep { // written anew, so that readers find just the fields that they expect
		kept := event.New(e.ID, "", reflect.ValueOf(payload).Elem().Interface())
		kept.Seq, kept.Time = e.Seq, e.Time
		p.events = append(p.events, kept)
	}
	return err
}

func checkCalls(calls []event.ModelCall) error {
	seen := map[string]bool{}
	for _, c := range calls {
		if c.ID == "" || c.Call == "" || seen[c.Call] {
			return errors.New(`each call needs an "id", and a "call" of its own`)
		}
		seen[c.Call] = true
	}
	return nil
}

func (p *past) closeCalls() {
	for _, c := range p.calls {
		result := event.ToolFinished{Call: c.Call, Tool: c.Tool, Outcome: event.Unknown}
		result.Body.Output = wording("not_inherited")
		p.supply(event.ResultID(c.Call), result)
	}
	p.calls = nil
}

func (p *past) closeTurn() {
	if p.closeCalls(); p.turn == nil {
		return
	}
	end := event.TurnFinished{Turn: p.turn.Turn, Outcome: event.TurnStopped}
	if p.answered {
		end.Outcome = event.TurnDone
	}
	p.supply(end.Turn+".finished", end)
	p.turn = nil
}

func (p *past) supply(id string, payload any) {
	e := event.New(id, "", payload)
	e.Time = p.events[len(p.events)-1].Time
	p.events = append(p.events, e)
}
