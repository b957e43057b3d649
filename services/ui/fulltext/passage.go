package fulltext

import (
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/transcript"
)

// A passage's id is its event's seq, followed by its place among the events that one
// inherits. The agent puts at most 1,000 in one.
const placeBits = 10

// passage is the text of one event.
type passage struct {
	id                         int64
	session, event, role, text string
	time                       time.Time
}

func (p passage) seq() int64 { return p.id >> placeBits }

func searchedTypes() string {
	return strings.Join([]string{
		event.TypeMessageQueued, event.TypeMessageEdited, event.TypeModelReplied, event.TypeToolRequested,
		event.TypeToolFinished, event.TypeJobFinished, event.TypeSessionRenamed, event.TypeHistoryInherited,
	}, ",")
}

// passages returns the text of each record, or of the events that it carries.
func passages(records []eventlog.Record) (found []passage) {
	for _, r := range records {
		var stored event.Event
		_ = event.Unmarshal(r, &stored) // the journal stores only events that decode
		events := transcript.Unpack(stored)
		for i, e := range events[:min(len(events), 1<<placeBits)] {
			p := passage{id: stored.Seq<<placeBits + int64(i), session: stored.Session, event: e.ID, time: e.Time}
			if p.role, p.text = textOf(e); p.text != "" && p.session != "" {
				found = append(found, p)
			}
		}
	}
	return found
}

// sessionWord marks a session's passages. No text or query gives a word with that first character.
func sessionWord(session string) string { return "§" + event.ProjectID(session) }

// textOf leaves out reasoning, which would bury what was said and done.
func textOf(e event.Event) (role, text string) {
	switch payload, _ := e.Payload(); p := payload.(type) {
	case *event.MessageQueued:
		return "user", p.Body.Text
	case *event.MessageEdited:
		return "user", p.Body.Text
	case *event.ToolRequested:
		return "user", transcript.Arguments(string(p.Body.Args))
	case *event.ModelReplied:
		parts := []string{p.Body.Text}
		for _, c := range p.Body.Calls {
			parts = append(parts, transcript.Arguments(c.Arguments))
		}
		return "assistant", strings.Join(parts, "\n")
	case *event.ToolFinished:
		return "tool", p.Body.Output
	case *event.JobFinished:
		return "tool", p.Body.Output
	case *event.SessionRenamed:
		return "title", p.Body.Title
	}
	return "", ""
}
