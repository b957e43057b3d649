// Package transcript is a session's conversation as a whole: read from the log,
// and written to or read from a file.
package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const headlineLength = 80

// Transcript is a session in the log. It is read a page at a time, since it may be of any size.
type Transcript struct {
	Title string
	conn  *api.Conn
	query api.Query // from the session's start; an id can be used again after a deletion
}

// Open finds a session and its title.
func Open(ctx context.Context, conn *api.Conn, session string) (Transcript, error) {
	t := Transcript{conn: conn}
	if !event.ValidName(session) {
		return t, api.Errorf(api.Invalid, `"session" must be %s`, event.NameRule)
	}
	outline := api.Query{Session: session, Type: "session.*,message.queued,tool.requested", Bare: event.TypeSessionStarted}
	err := each(ctx, conn, outline, func(e event.Event) error {
		switch {
		case e.Type == event.TypeSessionDeleted:
			t = Transcript{conn: conn}
		case t.query.Session != "":
			t.Title = retitled(t.Title, e)
		case e.Type == event.TypeSessionStarted:
			t.query = api.Query{Session: session, After: e.Seq - 1}
		}
		return nil
	})
	if err == nil && t.query.Session == "" {
		err = api.Errorf(api.NotFound, "there is no session %q", session)
	}
	return t, err
}

// Each gives see the session's events, with those that it inherited in their place, until see fails.
func (t Transcript) Each(ctx context.Context, see func(event.Event) error) error {
	return each(ctx, t.conn, t.query, func(e event.Event) error {
		if e.Type == event.TypeSessionDeleted {
			return api.Errorf(api.NotFound, "session %s was deleted while it was being read", e.Session)
		}
		return see(e)
	})
}

func each(ctx context.Context, conn *api.Conn, q api.Query, see func(event.Event) error) error {
	return eventlog.Each(ctx, conn, q, false, func(records []eventlog.Record) error {
		for _, r := range records {
			var stored event.Event
			if err := event.Unmarshal(r, &stored); err != nil {
				return err
			}
			for _, e := range Unpack(stored) {
				if err := see(e); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Format gives the part of a file that an event makes: whole lines, or nothing.
type Format func(event.Event) []byte

// Write writes the session in a format, with one call of w for each part.
func (t Transcript) Write(ctx context.Context, w io.Writer, format Format) error {
	return t.Each(ctx, func(e event.Event) (err error) {
		if part := format(e); len(part) > 0 {
			_, err = w.Write(part)
		}
		return err
	})
}

// Unpack returns the events that a history.inherited carries, and any other event as it is.
func Unpack(e event.Event) []event.Event {
	var p event.HistoryInherited
	if e.Type != event.TypeHistoryInherited || json.Unmarshal(e.Body, &p.Body) != nil {
		p.Body.Events = []event.Event{e}
	}
	for i := range p.Body.Events {
		// Go reads some times that it cannot write, such as one with an offset of 24 hours.
		if _, err := p.Body.Events[i].Time.MarshalJSON(); err != nil {
			p.Body.Events[i].Time = time.Time{}
		}
	}
	return p.Body.Events
}

// Headline is the title that a session gets from its first message, or its first call by a person.
// Other payloads give none.
func Headline(payload any) string {
	var text string
	switch p := payload.(type) {
	case *event.MessageQueued:
		text = p.Body.Text
	case *event.ToolRequested:
		var args struct{ Command string }
		_ = json.Unmarshal(p.Body.Args, &args) // most tools have no command
		text = "!" + cmp.Or(args.Command, p.Tool)
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	runes := []rune(strings.TrimSpace(line[:min(len(line), 5*headlineLength)]))
	if len(runes) > headlineLength {
		return string(runes[:headlineLength]) + "…"
	}
	return string(runes)
}

// Title is the last name that the events give, or else their first headline.
func Title(events []event.Event) (title string) {
	for _, e := range events {
		title = retitled(title, e)
	}
	return title
}

func retitled(title string, e event.Event) string {
	if e.Type != event.TypeSessionRenamed && title != "" {
		return title
	}
	payload, _ := e.Payload() // what does not decode gives no title
	if p, renamed := payload.(*event.SessionRenamed); renamed {
		return p.Body.Title
	}
	return Headline(payload)
}

// Arguments shows a call's JSON arguments as people read them: one to a line, with strings unquoted.
func Arguments(object string) string {
	var args map[string]any
	decoder := json.NewDecoder(strings.NewReader(object))
	if decoder.UseNumber(); decoder.Decode(&args) != nil {
		return object
	}
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		text, isText := args[name].(string)
		if !isText {
			text = string(event.JSON(args[name]))
		}
		lines = append(lines, fmt.Sprintf("%s: %s", name, text))
	}
	return strings.Join(lines, "\n")
}
