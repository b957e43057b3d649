package adapter

import (
	"bytes"
	"context"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/services/adapter/textcalls"
)

// form is what about a model changes the messages that it gets.
type form struct{ text, images bool }

func (m model) form() form { return form{m.Protocol == "text", m.Images != nil && *m.Images} }

// dialogue is a history in one form. Each message is converted once, when it is added.
type dialogue struct {
	form
	protocol *textcalls.Protocol
	tools    []byte
	messages provider.Messages
	count    int // of messages added
}

func newDialogue(f form, tools []byte) (d *dialogue, err error) {
	d = &dialogue{form: f, tools: tools}
	if f.text {
		d.protocol, err = textcalls.New(tools)
	}
	return d, err
}

// addEncoded decodes only a message that has to change.
func (d *dialogue) addEncoded(message []byte) error {
	// Inside a JSON string every quote is escaped, so only a real part matches.
	if !d.text && (d.images || !bytes.Contains(message, []byte(`"image_url"`))) {
		d.messages.AddEncoded(message)
		d.count++
		return nil
	}
	m, err := provider.DecodeMessage(message)
	if err != nil {
		return err
	}
	return d.add(m)
}

func (d *dialogue) add(m provider.Message) error {
	if !d.images && m.HasParts() {
		parts, err := m.Parts()
		if err != nil {
			return err
		}
		if parts.HasImage() {
			m.Content = provider.Text(parts.String()).JSON()
		}
	}
	if !d.text {
		d.messages.Add(m)
	} else if err := d.protocol.Append(&d.messages, m); err != nil {
		return err
	}
	d.count++
	return nil
}

// attempt is a request that is ready to go. Its dialogue may grow meanwhile.
type attempt struct {
	provider.Request
	to provider.Provider
}

func (d *dialogue) attempt(m model) attempt {
	a := attempt{to: m.Provider, Request: provider.Request{
		Model: m.ID, Key: m.key, Effort: m.Effort, MaxTokens: m.MaxTokens, Tools: d.tools, Messages: d.messages,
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
