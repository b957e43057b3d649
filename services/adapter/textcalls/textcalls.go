// Package textcalls lets a model that has no tool calling use tools, by writing blocks of text.
package textcalls

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

var (
	//go:embed instructions.md
	instructions string
	//go:embed command.md
	commandInstructions string
)

const shellTool = "shell"

type tool struct {
	Function struct {
		Name, Description string
		Parameters        json.RawMessage
	}
}

// Protocol is the text protocol for one conversation.
type Protocol struct {
	tools []tool
	shell string          // the kind of block that runs a command, if there is one
	asked map[string]call // the last reply's calls, by id, less their bodies
	used  bool            // the history has calls
}

// New takes the conversation's tools, as in [provider.Request].
func New(tools []byte) (*Protocol, error) {
	p := &Protocol{asked: map[string]call{}}
	if len(tools) == 0 {
		return p, nil
	}
	if err := json.Unmarshal(tools, &p.tools); err != nil {
		return nil, err
	}
	for _, t := range p.tools {
		f := t.Function
		if _, name := markerOf(marker(general + " " + f.Name)); name == "" || strings.ContainsAny(name, "\r\n") {
			return nil, fmt.Errorf("%.80q cannot be the name of a function", f.Name)
		}
		var schema struct {
			Properties struct{ Command struct{ Type string } }
		}
		if f.Name == shellTool && json.Unmarshal(f.Parameters, &schema) == nil && schema.Properties.Command.Type == "string" {
			if p.shell = bash; strings.Contains(strings.ToLower(f.Description), "powershell") {
				p.shell = powerShell
			}
		}
	}
	return p, nil
}

func language(kind string) string {
	if kind == powerShell {
		return "PowerShell"
	}
	return "bash"
}

func (p *Protocol) instructions() string {
	var command string
	var tools strings.Builder
	if p.shell != "" {
		command = strings.NewReplacer("{language}", language(p.shell), "{kind}", p.shell).Replace(commandInstructions)
	}
	for _, t := range p.tools {
		f := t.Function
		fmt.Fprintf(&tools, "\n%s: %s\n%s\n", f.Name, disarm(f.Description, true), event.JSON(f.Parameters))
	}
	return strings.TrimSpace(strings.NewReplacer("{command}", command, "{tools}", tools.String()).Replace(instructions))
}

// Wrap makes a provider that takes the messages from Append, and replies with structured calls.
func (p *Protocol) Wrap(inner provider.Provider) provider.Provider { return wrapper{*p, inner} }

type wrapper struct {
	Protocol
	inner provider.Provider
}

func (w wrapper) Reply(ctx context.Context, req provider.Request, out provider.Sink) provider.Result {
	req.Tools, req.TextTools, out.Text = nil, len(w.tools) > 0, &live{out: out.Text}
	result := w.inner.Reply(ctx, req, out)
	r, err := parse(result.Reply.Text)
	var calls []event.ModelCall
	switch {
	case len(w.tools) == 0 && (err != nil || len(r.calls) > 0 && !w.used):
		// Nobody asked for the protocol, so this is only text.
		r, err = &reply{passages: []string{strings.TrimSpace(result.Reply.Text)}}, nil
	case err == nil:
		calls, err = w.structured(r.calls)
	}
	leaked := provider.LeaksMarkup(r.text()) || err != nil && provider.LeaksMarkup(result.Reply.Text)
	result.Reply.Text = r.text()
	switch {
	case result.Outcome == provider.MarkupLeak, result.Outcome == provider.OK && leaked:
		result.Outcome, result.Detail = provider.Malformed, "it held DSML markup, which is not how tools are called here"
	case result.Outcome != provider.OK:
	case err != nil:
		result.Outcome, result.Detail = provider.Malformed, err.Error()
	default:
		if result.Reply.Calls = append(result.Reply.Calls, calls...); len(result.Reply.Calls) == 0 && r.text() == "" {
			result.Outcome = provider.Empty
		}
	}
	return result
}

func (p *Protocol) structured(blocks []call) (calls []event.ModelCall, err error) {
	for _, c := range blocks {
		switch {
		case len(p.tools) == 0:
			return nil, errors.New("no tools can be used now; answer in plain text")
		case c.kind == p.shell:
			c.tool, c.body = shellTool, commandArguments(c.body)
		case c.kind != general && p.shell != "":
			return nil, fmt.Errorf("commands here are %s, in a %s block", language(p.shell), marker(p.shell))
		case !slices.ContainsFunc(p.tools, func(t tool) bool { return t.Function.Name == c.tool }):
			return nil, fmt.Errorf("%.100s is none of the tools", marker(strings.TrimSpace(c.kind+" "+c.tool)))
		}
		calls = append(calls, event.ModelCall{ID: "call_" + event.NewID(), Tool: c.tool, Arguments: c.body})
	}
	return calls, nil
}
