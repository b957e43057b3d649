package journal

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

func TestWhatWouldBreakAReaderIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*event.Event){
		`"id"`:      func(e *event.Event) { e.ID = `a"b` },
		`"session"`: func(e *event.Event) { e.Session = "a.b" },
		"the type":  func(e *event.Event) { e.Type = "x.y" },
		"version":   func(e *event.Event) { e.V = 9 },
		`"data"`:    func(e *event.Event) { e.Data = nil },
		`"body"`:    func(e *event.Event) { e.Body = []byte(`"text"`) },
		`"time"`:    func(e *event.Event) { e.Time = time.Date(9999, 12, 31, 23, 0, 0, 0, time.FixedZone("", -7200)) },
	} {
		e := notice("a", "s", "")
		spoil(&e)
		if _, err := check(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

// FuzzEventsWay takes a request to append through the log and a page to a reader. Whatever is
// accepted is one line of JSON, the same when it is published and when it is read, and says what was sent.
func FuzzEventsWay(f *testing.F) {
	for _, kind := range event.Kinds() {
		f.Add([]byte(event.JSON(api.AppendRequest{Events: []event.Event{event.New("a", "s", reflect.Zero(kind.Data).Interface())}})))
	}
	f.Add([]byte("{\"events\":[{\"id\":\"a\",\"type\":\"notice.posted\",\"time\":\"0001-01-01T08:00:01+08:00\",\"data\":{\r\n},\"body\":{\"text\": \"木\\u0000\\ud800\xff\\n\"}}]}"))
	s, err := Open(filepath.Join(f.TempDir(), "log.db"))
	if err != nil {
		f.Fatal(err)
	}
	defer s.Close()
	if _, err := s.writer.Exec(`PRAGMA synchronous = OFF`); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, request []byte) {
		var req api.AppendRequest
		if api.DecodeStrict(request, &req) != nil || len(req.Events) != 1 {
			return
		}
		sent, before := req.Events[0], s.head.Load()
		sent.ID += event.NewID()
		entries, err := checkAll([]event.Event{sent})
		if err != nil || entries[0].Blob != "" {
			return
		}
		published, err := s.transact(func(t *tx) error {
			_, err := t.appendAll(entries, 0)
			return err
		})
		if api.Is(err, api.Conflict) {
			return
		}
		page, readErr := s.read(t.Context(), api.Query{After: before})
		wire, _ := page.MarshalJSON()
		var received api.Page
		if err != nil || readErr != nil || !json.Valid(wire) || received.UnmarshalJSON(wire) != nil || len(received.Events) != 1 {
			t.Fatalf("%v, %v, the page %s", err, readErr, wire)
		}
		line, row := eventlog.Record(received.Events[0]), published[0]
		if string(line) != row.bare+row.ending || !utf8.Valid(line) || bytes.ContainsAny(line, "\r\n") || line.Seq() != before+1 {
			t.Fatalf("read %q, published %q", line, row.bare+row.ending)
		}
		var reference, bare event.Event
		got, _, err := line.Decode()
		if err != nil || json.Unmarshal(line, &reference) != nil || !reflect.DeepEqual(got, reference) {
			t.Fatalf("%s reads as %+v and as %+v: %v", line, got, reference, err)
		}
		if reference.Body = nil; json.Unmarshal([]byte(row.bare+"}"), &bare) != nil || !reflect.DeepEqual(bare, reference) {
			t.Fatalf("%s is bare as %s", line, row.bare)
		}
		if got.ID != sent.ID || got.Session != sent.Session || got.Type != sent.Type || !sameJSON(got.Data, sent.Data) || got.Body != nil && !sameJSON(got.Body, sent.Body) {
			t.Fatalf("sent %+v, got %s", sent, line)
		}
	})
}

func sameJSON(stored, sent []byte) bool {
	var compact bytes.Buffer
	return json.Compact(&compact, sent) == nil && string(stored) == strings.ToValidUTF8(compact.String(), "\ufffd")
}
