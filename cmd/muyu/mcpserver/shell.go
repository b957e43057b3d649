package mcpserver

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

//go:embed shell.md
var jobsDescription string

// shellOffer joins the shell and job tools, so that a client with only this one can follow a long command.
func shellOffer(caller *Caller, language string, shell, job event.ToolSpec) (offer, error) {
	var schema, jobSchema jsonschema.Schema
	if err := errors.Join(json.Unmarshal(shell.Schema, &schema), json.Unmarshal(job.Schema, &jobSchema)); err != nil {
		return offer{}, fmt.Errorf("the runner offers no shell: %w", err)
	}
	jobOnly := slices.DeleteFunc(slices.Collect(maps.Keys(jobSchema.Properties)), func(name string) bool { return schema.Properties[name] != nil })
	maps.Copy(schema.Properties, jobSchema.Properties)
	delete(schema.Properties, "outside_sandbox") // the user's own calls are not confined
	schema.Required = nil
	shell.Schema = event.JSON(schema)
	shell.Description += " " + strings.TrimSpace(jobsDescription)
	if language == "powershell" {
		shell.Name = language
	}
	return offer{shell, func(ctx context.Context, raw json.RawMessage) (api.RunReply, error) {
		var args map[string]any
		if err := api.DecodeStrict(raw, &args); err != nil {
			return api.RunReply{}, err
		}
		// Some clients send every property, the unused ones empty, zero or with their first choice.
		maps.DeleteFunc(args, func(_ string, value any) bool { return value == nil || value == "" || value == false })
		switch command, action := args["command"], args["action"]; {
		case command != nil && args["session_id"] != nil:
			return api.RunReply{}, errors.New(`give "command" to start something, or "session_id" to act on a job, but not both`)
		case command == nil && (action != nil || args["session_id"] != nil):
			if action == nil {
				args["action"] = "read"
			}
			return caller.call(ctx, job.Name, event.JSON(args))
		}
		maps.DeleteFunc(args, func(name string, _ any) bool { return slices.Contains(jobOnly, name) })
		reply, err := caller.call(ctx, "shell", event.JSON(args))
		reply.Output += howToFollow(shell.Name, reply.Data)
		return reply, err
	}}, nil
}

// howToFollow corrects the runner's advice, which is for a session that has the job tool and is told when jobs end.
func howToFollow(tool string, data json.RawMessage) string {
	var left struct {
		Job string `json:"session_id"`
	}
	if json.Unmarshal(data, &left) != nil || left.Job == "" {
		return ""
	}
	return fmt.Sprintf("\n[Here no notice comes, and this tool is the job tool: call %s with {\"session_id\":%q,\"action\":\"read\",\"timeout_s\":30}]", tool, left.Job)
}
