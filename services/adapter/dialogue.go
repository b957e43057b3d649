package adapter

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/textcalls"
	"github.com/muyu-harness/muyu/shared/event"
)

// form is what about a model changes the messages that it gets.
type form struct{ text, images bool }

func (m model) form() form { return form{m.Protocol == "text", m.Images != nil && *m.Images} }

// dialogue is a history in one form. Each message is converted once, when it is added.
type dialogue struct {
	form
	protocol        *textcalls.Protocol
	tools, messages []byte
	count           int // of messages added
}

func newDialogue(f form, tools []byte) (d *dialogue, err error) {
	d = &dialogue{form: f, tools: tools}
	if f.text {
		d.protocol, err = textcalls.New(tools)
	}
	return d, err
}

func (d *dialogue) add(message []byte) (err error) {
	// Inside a JSON string every quote is escaped, so only a real part matches.
	if !d.images && bytes.Contains(message, []byte(`"image_url"`)) {
		if message, err = withoutImages(message); err != nil {
			return err
		}
	}
	if !d.text {
		d.messages = provider.AppendMessage(d.messages, message)
	} else if d.messages, err = d.protocol.Append(d.messages, message); err != nil {
		return err
	}
	d.count++
	return nil
}

func withoutImages(message []byte) ([]byte, error) {
	var members map[string]json.RawMessage
	var m struct{ Content provider.Content }
	if err := json.Unmarshal(message, &m); err != nil {
		return nil, err
	}
	_ = json.Unmarshal(message, &members) // it has just been read as an object
	members["content"] = event.JSON(m.Content.String())
	return event.JSON(members), nil
}

// attempt is a request that is ready to go. Its dialogue may grow meanwhile.
type attempt struct {
	provider.Request
	to provider.Provider
}

func (d *dialogue) attempt(m model) attempt {
	a := attempt{to: m.Provider, Request: provider.Request{
		Model: m.ID, Key: m.key, Effort: m.Effort, MaxTokens: m.MaxTokens, Tools: d.tools, Messages: slices.Clip(d.messages),
	}}
	if d.text {
		a.to = d.protocol.Wrap(a.to)
	}
	return a
}

// run shows out all of a usable reply's text, and never leaked markup.
func (a attempt) run(ctx context.Context, out provider.Sink) provider.Result {
	screen := &provider.Screen{Out: out.Text}
	r := a.to.Reply(ctx, a.Request, provider.Sink{Text: screen, Reasoning: out.Reasoning})
	if r.Outcome != provider.OK && provider.LeaksMarkup(r.Reply.Text) {
		r.Reply.Text = ""
	}
	if r.Outcome == provider.OK || r.Outcome == provider.Length {
		screen.Finish(r.Reply.Text)
	}
	return r
}
