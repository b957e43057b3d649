package textcalls

import (
	"cmp"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

type message struct {
	Role      string
	Content   provider.Content
	Reasoning string `json:"reasoning_content"`
	Calls     []struct {
		ID       string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
	CallID string `json:"tool_call_id"`
}

// Append adds a Chat Completions message to messages, with its calls or its result as text.
// It never changes what is there, so a request that extends another still does.
func (p *Protocol) Append(messages, raw []byte) ([]byte, error) {
	var m message
	if err := json.Unmarshal(raw, &m); err != nil {
		return messages, err
	}
	switch m.Role {
	case "assistant":
		m.Content = provider.Text(p.said(m))
	case "tool":
		c := cmp.Or(p.asked[m.CallID], call{kind: general})
		c.kind, c.body = c.kind+"_RESULT", disarm(strings.TrimSuffix(m.Content.String(), "\n"), true)
		m.Role, m.Content = "user", provider.Text(c.String())
	default:
		for i := 0; i < len(m.Content) && len(p.tools) > 0; i++ {
			m.Content[i].Text = disarm(m.Content[i].Text, false)
		}
	}
	if len(messages) == 0 && len(p.tools) > 0 {
		if m.Role == "system" {
			m.Content = provider.Text(m.Content.String() + "\n\n" + p.instructions())
		} else {
			messages = encode(message{Role: "system", Content: provider.Text(p.instructions())})
		}
	}
	return provider.AppendMessage(messages, encode(m)), nil
}

func encode(m message) []byte {
	return provider.Encode(struct {
		Role      string `json:"role"`
		Content   any    `json:"content"`
		Reasoning string `json:"reasoning_content,omitempty"`
	}{m.Role, m.Content.Value(), m.Reasoning})
}

func (p *Protocol) said(m message) string {
	if len(m.Calls) == 0 && len(p.tools) == 0 {
		return m.Content.String()
	}
	var calls []call
	p.asked = map[string]call{}
	for _, made := range m.Calls {
		c := call{general, made.Function.Name, made.Function.Arguments}
		if command, plain := plainCommand(c.tool, c.body); plain && p.shell != "" {
			c = call{kind: p.shell, body: command}
		}
		calls, p.asked[made.ID], p.used = append(calls, c), c, true
	}
	return write(m.Content.String(), calls)
}

// plainCommand reports whether a call is just what a command block would parse to.
func plainCommand(tool, arguments string) (string, bool) {
	var args struct{ Command string }
	if tool != shellTool || json.Unmarshal([]byte(arguments), &args) != nil || arguments != commandArguments(args.Command) {
		return "", false
	}
	r, err := parse(block(bash, args.Command))
	return args.Command, err == nil && len(r.calls) == 1 && r.calls[0].body == args.Command
}

// write is the one form in which a model sees its earlier replies.
func write(prose string, calls []call) string {
	if len(calls) == 0 {
		return marker(final) + "\n" + prose
	}
	parts := []string{prose}
	for _, c := range calls {
		parts = append(parts, c.String())
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}

// Canonical is the content that later requests with tools have for a reply, if it is well formed.
func Canonical(text string) string {
	r, err := parse(text)
	if err != nil {
		return text
	}
	return write(r.text(), r.calls)
}
