package textcalls

import (
	"cmp"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

// Append adds a Chat Completions message to messages, with its calls or its result as text.
// It never changes what is there, so a request that extends another still does.
func (p *Protocol) Append(messages *provider.Messages, m provider.Message) (err error) {
	instruct := messages.Len() == 0 && len(p.tools) > 0
	if instruct && m.Role != "system" {
		addText(messages, provider.Message{Role: "system"}, "", nil, p.instructions())
	}
	if m.HasParts() {
		parts, err := m.Parts()
		if err != nil {
			return err
		}
		if parts.HasImage() && (m.Role == "user" || m.Role == "system" && !instruct) {
			for i := 0; i < len(parts) && len(p.tools) > 0; i++ {
				parts[i].Text = disarm(parts[i].Text, false)
			}
			messages.Add(provider.Message{Role: m.Role, Content: parts.JSON()})
			return nil
		}
		m.Content = provider.Text(parts.String()).JSON()
	}
	var before, after string
	words := quoted((*m.Content)[1 : len(*m.Content)-1])
	switch {
	case m.Role == "assistant":
		if before, words, err = p.said(m, words); err != nil {
			return err
		}
	case m.Role == "tool":
		c := cmp.Or(p.asked[m.CallID], call{kind: general})
		before, after = marker(strings.TrimSpace(c.kind+"_RESULT "+c.tool))+"\n", "\n"+marker("END_"+c.kind+"_RESULT")
		m.Role, words = "user", words.withoutLastNewline().disarm(true)
	case len(p.tools) > 0:
		if words = words.disarm(false); instruct && m.Role == "system" {
			after = "\n\n" + p.instructions()
		}
	}
	addText(messages, m, before, words, after)
	return nil
}

// addText adds m with other content, and with no calls.
func addText(messages *provider.Messages, m provider.Message, before string, words quoted, after string) {
	var key, reasoning []byte
	if m.Reasoning != nil {
		key, reasoning = []byte(`,"reasoning_content":`), *m.Reasoning
	}
	messages.AddEncoded([]byte(`{"role":"`), quote(m.Role), []byte(`","content":"`), quote(before), words, quote(after), []byte(`"`), key, reasoning, []byte(`}`))
}

// said is an earlier reply, as [write] gives it.
func (p *Protocol) said(m provider.Message, prose quoted) (before string, words quoted, err error) {
	var list []struct {
		ID       string
		Function struct{ Name, Arguments string }
	}
	if m.Calls != nil {
		if err := json.Unmarshal(*m.Calls, &list); err != nil {
			return "", nil, err
		}
	}
	if len(list) == 0 && len(p.tools) == 0 {
		return "", prose, nil
	}
	if clear(p.asked); len(list) == 0 {
		return write("", nil), prose, nil
	}
	var calls []call
	for _, made := range list {
		c := call{general, made.Function.Name, made.Function.Arguments}
		if command, plain := plainCommand(c.tool, c.body); plain && p.shell != "" {
			c = call{kind: p.shell, body: command}
		}
		calls, p.asked[made.ID], p.used = append(calls, c), call{kind: c.kind, tool: c.tool}, true
	}
	return write(prose.String(), calls), nil, nil
}

// plainCommand reports whether a call is just what a command block would parse to.
func plainCommand(tool, arguments string) (string, bool) {
	var command string
	value, alone := strings.CutPrefix(strings.TrimSuffix(arguments, "}"), `{"command":"`)
	if tool != shellTool || !alone || json.Unmarshal([]byte(`"`+value), &command) != nil || arguments != commandArguments(command) {
		return "", false
	}
	r, err := parse(block(bash, command))
	return command, err == nil && len(r.calls) == 1 && r.calls[0].body == command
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
