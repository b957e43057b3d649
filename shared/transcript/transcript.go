// Package transcript is a session's conversation as a whole: read from the log,
// and written to or read from a file.
package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const headlineLength = 80

// Read returns a session's events since its start, with those that it inherited in their place.
func Read(ctx context.Context, conn *api.Conn, session string) ([]event.Event, error) {
	var events []event.Event
	if !event.ValidName(session) {
		return nil, api.Errorf(api.Invalid, `"session" must be %s`, event.NameRule)
	}
	err := eventlog.Each(ctx, conn, api.Query{Session: session}, false, func(records []eventlog.Record) error {
		for _, r := range records {
			var e event.Event
			switch err := json.Unmarshal(r, &e); {
			case err != nil:
				return err
			case e.Type == event.TypeSessionDeleted:
				events = nil
			case events != nil || e.Type == event.TypeSessionStarted:
				events = append(events, Unpack(e)...)
			}
		}
		return nil
	})
	if err == nil && events == nil {
		err = api.Errorf(api.NotFound, "there is no session %q", session)
	}
	return events, err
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
		if e.Type != event.TypeSessionRenamed && title != "" {
			continue
		}
		payload, _ := e.Payload() // what does not decode gives no title
		if title = Headline(payload); e.Type == event.TypeSessionRenamed && payload != nil {
			title = payload.(*event.SessionRenamed).Body.Title
		}
	}
	return title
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
