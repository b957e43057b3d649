// Package tool is the worker's side of the contract: it announces tools,
// claims their calls, runs each at most once, and stores the result.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Tool is something that a model or a person can call.
type Tool struct {
	event.ToolSpec
	// Run is called after the claim is stored. When ctx ends it must stop soon;
	// a failure that it returns then counts as cancelled.
	Run func(ctx context.Context, call api.Call) Result
}

// Result is what came of a call.
type Result struct {
	Output string // what the model reads
	Data   any    // the same for programs
	Code   string // empty for success; otherwise the kind of failure, which reports count by
	Exit   *int
}

// Fail is a failed result. Its text should say what happened and what to do.
func Fail(code, format string, args ...any) Result {
	return Result{Code: code, Output: fmt.Sprintf(format, args...)}
}

// New makes a tool whose arguments are the struct A. Fields without omitempty
// are required, and a `jsonschema` tag describes a field to the model.
func New[A any](name, description string, effect event.Effect, run func(context.Context, api.Call, A) Result) Tool {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err)
	}
	schema.AdditionalProperties = nil // DecodeStrict enforces it; the model need not read it
	for _, p := range schema.Properties {
		if len(p.Types) == 2 { // a pointer or slice: some servers refuse ["null", T]
			p.Type, p.Types = p.Types[1], nil
		}
	}
	return Tool{
		ToolSpec: event.ToolSpec{Name: name, Description: strings.TrimSpace(description), Schema: event.JSON(schema), Effect: effect},
		Run: func(ctx context.Context, call api.Call) Result {
			var args A
			if err := api.DecodeStrict(call.Args, &args); err != nil {
				return Fail("bad_arguments", "%s: %v; its arguments are %s", name, err, strings.Join(schema.PropertyOrder, ", "))
			}
			var given map[string]json.RawMessage
			_ = json.Unmarshal(call.Args, &given) // checked above
			for _, field := range schema.Required {
				if value, ok := given[field]; !ok || string(value) == "null" {
					return Fail("bad_arguments", "%s: %q is required", name, field)
				}
			}
			return run(ctx, call, args)
		},
	}
}
