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

// New makes a tool whose arguments are the struct A; see [Describe].
func New[A any](name, description string, effect event.Effect, run func(context.Context, api.Call, A) Result) Tool {
	spec, parse := Describe[A](name, description, effect)
	return Tool{ToolSpec: spec, Run: func(ctx context.Context, call api.Call) Result {
		args, err := parse(call.Args)
		if err != nil {
			return Fail("bad_arguments", "%v", err)
		}
		return run(ctx, call, args)
	}}
}

// Describe derives a tool's schema, and the parser of its arguments, from the
// struct A. Fields without omitempty are required, and a `jsonschema` tag
// describes a field to the model.
func Describe[A any](name, description string, effect event.Effect) (event.ToolSpec, func(json.RawMessage) (A, error)) {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err)
	}
	simplify(schema)
	spec := event.ToolSpec{Name: name, Description: strings.TrimSpace(description), Schema: event.JSON(schema), Effect: effect}
	return spec, func(raw json.RawMessage) (args A, err error) {
		if err := api.DecodeStrict(raw, &args); err != nil {
			return args, fmt.Errorf("%s: %w; its arguments are %s", name, err, strings.Join(schema.PropertyOrder, ", "))
		}
		var given map[string]json.RawMessage
		_ = json.Unmarshal(raw, &given) // checked above
		for field := range given {
			// Go would take a later "Command" in place of the "command" that a person was shown.
			if schema.Properties[field] == nil {
				return args, fmt.Errorf("%s: unknown field %q; its arguments are %s", name, field, strings.Join(schema.PropertyOrder, ", "))
			}
		}
		for _, field := range schema.Required {
			if value, ok := given[field]; !ok || string(value) == "null" {
				return args, fmt.Errorf("%s: %q is required", name, field)
			}
		}
		return args, nil
	}
}

func simplify(s *jsonschema.Schema) {
	s.AdditionalProperties = nil // the parser enforces it; the model need not read it
	if len(s.Types) == 2 {       // a pointer or slice: some servers refuse ["null", T]
		s.Type, s.Types = s.Types[1], nil
	}
	for _, p := range s.Properties {
		simplify(p)
	}
	if s.Items != nil {
		simplify(s.Items)
	}
}
