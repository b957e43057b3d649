package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/transcript"
)

// heir folds a session that inherits events, and returns it with its log as an export has it.
func heir(t rapid.TB, mode event.Mode, events []event.Event) (s *State, log []event.Event) {
	s = New("heir")
	batch, err := s.Inherit(event.SessionStarted{Mode: mode}, "other", "", events)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range batch {
		s.Apply(e, payloadOf(e))
		log = append(log, transcript.Unpack(e)...)
	}
	return s, log
}

func replyWith(calls ...string) (p event.ModelReplied) {
	for _, id := range calls {
		p.Body.Calls = append(p.Body.Calls, event.ModelCall{Call: id, ID: id, Tool: "shell", Arguments: "{}"})
	}
	return p
}

func said(id string) event.MessageQueued {
	p := event.MessageQueued{Message: id}
	p.Body.Text = id
	return p
}

func numbered(payloads ...any) (events []event.Event) {
	for i, p := range payloads {
		events = append(events, event.New(fmt.Sprint("e", i), "other", p))
	}
	return events
}

func anyPayloads() []any {
	return []any{
		said("a"), said("b"), event.TurnStarted{Message: "a"}, event.TurnStarted{Compact: true}, event.MessageDelivered{Message: "b"},
		replyWith(), replyWith("x"), replyWith("x", "y"), event.ModelReplied{Summary: true}, event.ModelFailed{RetryMS: 1},
		event.ToolFinished{Call: "x"}, event.ToolFinished{Call: "y"}, event.ToolRequested{Call: "y"}, event.ToolStarted{Call: "x"},
		event.TurnFinished{Outcome: event.TurnDone}, event.CompactionStarted{}, event.NoticePosted{Body: event.Text{Text: "news"}},
		event.SessionConfigured{Mode: event.Full, Model: &event.Model{Name: "theirs"}}, event.SessionConfigured{Mode: event.Plan},
		event.PresetChanged{Mode: event.Full, Sandbox: true}, event.SessionStarted{Mode: event.Full, Shell: "theirs"},
		event.SessionResumed{}, event.SessionDeleted{}, event.ApprovalAnswered{Always: true}, event.HistoryInherited{},
	}
}

func TestAnyInheritanceIsIdleAndValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkHeir(t, numbered(rapid.SliceOfN(rapid.SampledFrom(anyPayloads()), 10, 60).Draw(t, "events")...))
	})
}

// FuzzImport takes a file all the way that an import does, and out again as both kinds of export.
func FuzzImport(f *testing.F) {
	for seed := range 20 {
		f.Add(written(transcript.Line, numbered(rapid.SliceOfN(rapid.SampledFrom(anyPayloads()), 3, 12).Example(seed)...)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		events, err := transcript.Parse(bytes.NewReader(file))
		if err == nil {
			_, err = New("heir").Inherit(event.SessionStarted{}, "", transcript.Title(events), events)
		}
		if err != nil {
			if !api.Is(err, api.Invalid) {
				t.Fatal(err)
			}
			return
		}
		log := checkHeir(t, events)
		export := written(transcript.Line, log)
		if again, err := transcript.Parse(bytes.NewReader(export)); err != nil || !bytes.Equal(written(transcript.Line, again), export) {
			t.Fatalf("the export does not read back: %v\n%s", err, export)
		}
		if !utf8.Valid(export) || !utf8.Valid(written(transcript.Markdown(""), log)) {
			t.Fatalf("the export is not UTF-8: %q", export)
		}
	})
}

func checkHeir(t rapid.TB, events []event.Event) []event.Event {
	s, log := heir(t, event.Ask, events)
	if !s.Next(Facts{}).Idle() || !reflect.DeepEqual(*s.Start, event.SessionStarted{Mode: event.Ask}) {
		t.Fatalf("it does %+v, set up as %+v", s.Next(Facts{}), s.Start)
	}
	var open []string
	for _, raw := range append(slices.Clone(s.history.messages), []byte(`{"role":"user"}`)) {
		var m chatMessage
		_ = json.Unmarshal(raw, &m)
		if (m.Role == "tool") != (len(open) > 0) || m.Role == "tool" && m.ToolCallID != open[0] {
			t.Fatalf("a call is parted from its result:\n%s", s.history.messages)
		}
		open = open[min(1, len(open)):]
		for _, c := range m.ToolCalls {
			open = append(open, c.ID)
		}
	}
	if again, _ := heir(t, event.Ask, log); !reflect.DeepEqual(again.history.messages, s.history.messages) {
		t.Fatalf("a copy of the copy differs:\n%s\n%s", s.history.messages, again.history.messages)
	}
	return log
}

func TestLongInheritanceKeepsTheHistoryAcrossItsParts(t *testing.T) {
	payloads := []any{event.SessionStarted{Mode: event.Plan}, said("a"), event.TurnStarted{Message: "a"}}
	for range partEvents {
		payloads = append(payloads, replyWith("x"), event.ToolFinished{Call: "x"})
	}
	original, events := New("other"), numbered(payloads...)
	for _, e := range events {
		original.Apply(e, payloadOf(e))
	}
	if s, _ := heir(t, event.Auto, events); !reflect.DeepEqual(s.history.messages, original.history.messages) {
		t.Errorf("%d messages differ from the original's %d", len(s.history.messages), len(original.history.messages))
	}
}

func TestCut(t *testing.T) {
	events := numbered(said("a"), event.TurnStarted{Message: "a"}, said("b"), replyWith("x"), event.ToolFinished{Call: "x"},
		replyWith(), event.TurnFinished{}, event.TurnStarted{Message: "b"}, said("never"), replyWith())
	for _, c := range []struct {
		at     string
		before bool
		roles  string
	}{
		{"e0", true, ""}, {"e0", false, "u"}, {"e3", true, "u"}, {"e3", false, "uat"},
		{"e5", false, "uata"}, {"e2", true, "uata"}, {"e2", false, "uatau"},
	} {
		cut, err := Cut(events, c.at, c.before)
		s, log := heir(t, event.Ask, cut)
		roles := ""
		for _, m := range s.history.messages[1:] {
			role, _ := plainText(m)
			roles += role[:1]
		}
		holdsB := slices.ContainsFunc(log, func(e event.Event) bool { return messageOf(e) == "b" })
		if err != nil || roles != c.roles || holdsB != (c.roles == "uatau") {
			t.Errorf("%+v: got %q, %v; holds the later message: %v", c, roles, err, holdsB)
		}
	}
	if _, err := Cut(events, "e8", false); !api.Is(err, api.Conflict) {
		t.Errorf("at a message that still waits: %v", err)
	}
}

func TestInheritanceRefusesWhatAProviderWouldFetchOrRefuse(t *testing.T) {
	linked := said("a")
	linked.Body.Images = []string{"http://example.invalid/a.png"}
	for _, payload := range []any{linked, replyWith("x", "x"), replyWith("")} {
		if _, err := New("heir").Inherit(event.SessionStarted{}, "", "", numbered(event.TurnStarted{}, payload)); !api.Is(err, api.Invalid) {
			t.Errorf("%+v: %v", payload, err)
		}
	}
}

func written(format transcript.Format, events []event.Event) (file []byte) {
	for _, e := range events {
		file = append(file, format(e)...)
	}
	return file
}
