package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

type callPiece struct {
	Index    *int
	ID       string
	Function struct {
		Name      string
		Arguments json.RawMessage // a piece of text, or from some gateways the whole object
	}
	Extra *json.RawMessage `json:"extra_content"`
}

type partialCall struct {
	event.ModelCall
	index     *int
	arguments []byte
}

// calls joins the pieces of a reply's tool calls.
type calls struct {
	list []*partialCall
	size int
}

func (c *calls) add(p callPiece) {
	if len(c.list) > provider.MaxCalls {
		return
	}
	c.size += len(p.ID) + len(p.Function.Name) + len(p.Function.Arguments)
	call := c.continued(p)
	if call == nil {
		call = &partialCall{index: p.Index}
		c.list = append(c.list, call)
	}
	call.ID, call.Tool = cmp.Or(call.ID, p.ID), cmp.Or(call.Tool, p.Function.Name)
	if p.Extra != nil {
		call.Extra, c.size = *p.Extra, c.size+len(*p.Extra)-len(call.Extra)
	}
	var text string
	if json.Unmarshal(p.Function.Arguments, &text) != nil {
		text = string(p.Function.Arguments)
	}
	call.arguments = append(call.arguments, text...)
}

// continued finds the call that a piece belongs to. A new id starts a new call
// even at a used index; with no index and no id, so does a name.
func (c *calls) continued(p callPiece) *partialCall {
	for _, call := range slices.Backward(c.list) {
		switch {
		case p.Index != nil && (call.index == nil || *call.index != *p.Index):
		case p.ID != "" && call.ID != "" && p.ID != call.ID:
		case p.Index == nil && call.Tool != "" && p.Function.Name != "" && (p.ID == "" || call.ID == ""):
			return nil
		default:
			return call
		}
	}
	return nil
}

// finish returns the calls, each with an id of its own, and why they cannot run if they cannot.
func (c *calls) finish() (list []event.ModelCall, err error) {
	for _, call := range c.list {
		if call.ID == "" || slices.ContainsFunc(list, func(other event.ModelCall) bool { return other.ID == call.ID }) {
			call.ID = "call_" + event.NewID()
		}
		if call.Arguments = string(call.arguments); len(bytes.TrimSpace(call.arguments)) == 0 {
			call.Arguments = "{}"
		}
		list = append(list, call.ModelCall)
		var object map[string]json.RawMessage
		switch bad := api.DecodeStrict([]byte(call.Arguments), &object); {
		case call.Tool == "":
			err = errors.New("a call has no tool name")
		case bad != nil || object == nil:
			err = fmt.Errorf("the arguments of %s: %w", excerpt(call.Tool), cmp.Or(bad, errors.New("expected a JSON object")))
		}
	}
	return list, err
}
