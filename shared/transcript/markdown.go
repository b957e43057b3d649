package transcript

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
)

// Markdown is the Format of one conversation for people to read. All that was said or printed
// is in a quotation or a fence, so none of it can pass for a heading or swallow the rest.
func Markdown(title string) Format {
	d := document{queue: map[string]*event.MessageQueued{}}
	d.text = fmt.Appendf(nil, "# %s\n", inline(cmp.Or(title, "Session")))
	return func(e event.Event) (part []byte) {
		payload, _ := e.Payload() // what does not decode says nothing
		d.add(e, payload)
		part, d.text = d.text, nil
		return part
	}
}

type document struct {
	text    []byte
	speaker string
	queue   map[string]*event.MessageQueued
}

func (d *document) add(e event.Event, payload any) {
	switch p := payload.(type) {
	case *event.SessionStarted:
		d.block("Started %s in %s", e.Time.UTC().Format("2006-01-02 15:04 UTC"), inline(p.Body.Cwd))
	case *event.MessageQueued:
		d.queue[p.Message] = p
	case *event.MessageEdited:
		if m := d.queue[p.Message]; m != nil {
			m.Body.Text = p.Body.Text
		}
	case *event.TurnStarted:
		d.message(p.Message)
	case *event.MessageDelivered:
		d.message(p.Message)
	case *event.ModelReplied:
		d.reply(p)
	case *event.ToolRequested:
		d.heading("User")
		d.fence("Call: "+p.Tool, Arguments(string(p.Body.Args)))
	case *event.ToolFinished:
		d.fence(fmt.Sprintf("Result: %s (%s)", p.Tool, p.Outcome), p.Body.Output)
	case *event.NoticePosted:
		d.fence("Notice", p.Body.Text)
	case *event.TurnFinished:
		if p.Outcome != event.TurnDone {
			d.fence(fmt.Sprintf("The turn ended: %s", p.Outcome), p.Body.Error)
		}
	}
}

func (d *document) message(id string) {
	if m := d.queue[id]; m != nil {
		delete(d.queue, id)
		d.speaker = ""
		d.heading("User")
		d.quote(m.Body.Text)
		if n := len(m.Body.Images); n > 0 {
			d.block("*Images left out: %d*", n)
		}
	}
}

func (d *document) reply(p *event.ModelReplied) {
	if p.Summary {
		d.heading("Summary of the above")
	} else {
		d.heading("Assistant")
	}
	if strings.TrimSpace(p.Body.Reasoning) != "" {
		d.fence("Reasoning", p.Body.Reasoning)
	}
	d.quote(p.Body.Text)
	for _, c := range p.Body.Calls {
		d.fence("Call: "+c.Tool, Arguments(c.Arguments))
	}
}

func (d *document) block(format string, args ...any) {
	d.text = fmt.Appendf(d.text, "\n"+format+"\n", args...)
}

func (d *document) heading(speaker string) {
	if d.speaker != speaker {
		d.speaker = speaker
		d.block("## %s", speaker)
	}
}

func (d *document) quote(text string) {
	if text = strings.Trim(text, "\r\n"); text != "" {
		d.block("> %s", strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(text))
	}
}

func (d *document) fence(label, text string) {
	if d.block("**%s**", inline(label)); text == "" {
		return
	}
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	d.block("%s\n%s\n%[1]s", strings.Repeat("`", longest+1), strings.TrimSuffix(text, "\n"))
}

// inline keeps text on one line, and from being read as markup.
func inline(text string) string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`)
	return html.EscapeString(escape.Replace(strings.Join(strings.Fields(text), " ")))
}
