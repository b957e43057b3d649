package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/event"
)

// The journal's operations.
var (
	AppendEvents = declare[AppendRequest, AppendReply](Spec{
		Name: "log.append", Scope: Owner, Owner: "bus", Route: "POST /api/log",
		Doc: "Store a batch of events, all or none. An id that is already stored is not stored again.",
	})
	ReadEvents = declare[Query, Page](Spec{
		Name: "log.read", Scope: Read, Owner: "bus", Route: "GET /api/log",
		Doc: "Read one page of events after a cursor. Go on from `scanned` until it equals `head`.",
	})
	ReadHead = declare[None, Head](Spec{
		Name: "log.head", Scope: Read, Owner: "bus", Route: "GET /api/log/head",
		Doc: "The log's id, its last `seq`, and its `fault` while it cannot be written.",
	})
	ReadBlob = declare[BlobRequest, BlobChunk](Spec{
		Name: "log.blob", Scope: Read, Owner: "bus", Route: "GET /api/log/blobs/:blob",
		Doc: "Read a piece of a large body, in base64.",
	})
	TakeEpoch = declare[None, Epoch](Spec{
		Name: "log.epoch", Scope: Service, Owner: "bus",
		Doc: "Take a new epoch. Appends under an older one are refused from now on.",
	})
)

// The subjects that only the journal publishes on.
const (
	EventsPrefix = "muyu.events."
	// CommitSubject has the same events, a line each, with those of one commit in one message.
	CommitSubject = "muyu.commit"
	HeadSubject   = "muyu.head"
	FaultSubject  = "muyu.fault"
	// PrevHeader is a seq after which a message's events are the next: in their session, or for a commit in the log.
	PrevHeader = "Muyu-Prev"
	// BareHeader lists how many bytes of each event come before its body or blob.
	BareHeader = "Muyu-Bare"
)

// SignalPrefix begins the subjects on which services announce what is not worth storing.
const SignalPrefix = "muyu.signal."

// SessionToken is a session's place in a subject, or the given stand-in for none.
func SessionToken(session, none string) string {
	if session == "" {
		return none
	}
	return session
}

// AppendRequest is an atomic batch.
type AppendRequest struct {
	Events []event.Event `json:"events"`
	Epoch  int64         `json:"epoch,omitempty"`
}

// MarshalJSON makes room once, since a batch may be a whole conversation.
func (r AppendRequest) MarshalJSON() ([]byte, error) {
	size := 64
	for _, e := range r.Events {
		size += len(e.Data) + len(e.Body) + 512
	}
	data := append(make([]byte, 0, size), `{"events":[`...)
	for i, e := range r.Events {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, event.JSON(e)...)
	}
	return append(data, fmt.Sprintf(`],"epoch":%d}`, r.Epoch)...), nil
}

// AppendReply has one entry for each event of the batch.
type AppendReply struct {
	Events []Appended `json:"events"`
}

// Appended is where an event is in the log.
type Appended struct {
	Seq int64 `json:"seq"`
	// Existing is the event that already had this id, if one did.
	Existing *event.Event `json:"existing,omitempty"`
}

// Query selects events.
type Query struct {
	After   int64  `json:"after,omitempty"`
	Session string `json:"session,omitempty"`
	// Type lists names, or families such as "tool.*", separated by commas.
	Type string `json:"type,omitempty"`
	// Bare lists, in the same way, the types to give without their bodies.
	Bare string `json:"bare,omitempty"`
}

// Validate checks the cursor, the session and the types.
func (q Query) Validate() error {
	if q.After < 0 {
		return errors.New(`"after" cannot be negative`)
	}
	if q.Session != "" && !event.ValidName(q.Session) {
		return errors.New(`"session" must be ` + event.NameRule)
	}
	_, err := Types(q.Type + "," + q.Bare)
	return err
}

// Types expands a query's list of types to names.
func Types(list string) ([]string, error) {
	var names []string
	for pattern := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		before := len(names)
		prefix, family := strings.CutSuffix(pattern, "*")
		for _, kind := range event.Kinds() {
			if kind.Name == pattern || family && strings.HasPrefix(kind.Name, prefix) {
				names = append(names, kind.Name)
			}
		}
		if len(names) == before {
			return nil, fmt.Errorf("no event has the type %q; see docs/events.md", pattern)
		}
	}
	return names, nil
}

// Head is the end of a log.
type Head struct {
	Log string `json:"log"`
	Seq int64  `json:"seq"`
	// Fault is why writes are failing: Unavailable passes, as a full disk does, and Damaged does not.
	Fault *Error `json:"fault,omitempty"`
}

// OnFault calls heed each time that the log cannot be written or read, until stop is called.
func OnFault(c *Conn, heed func(*Error)) (stop func()) {
	return c.Subscribe(FaultSubject, func(msg *nats.Msg) {
		var fault Error
		if json.Unmarshal(msg.Data, &fault) == nil {
			heed(&fault)
		}
	})
}

// Page is some of a query's events. Its JSON has each event on a line of its
// own, so that they pass from SQLite to a client without being decoded.
type Page struct {
	Scanned int64             `json:"scanned"`
	Head    int64             `json:"head"`
	Events  []json.RawMessage `json:"events"`
}

const pageStart = `{"scanned":%d,"head":%d,"events":[`

// MarshalJSON implements [json.Marshaler].
func (p Page) MarshalJSON() ([]byte, error) {
	size := 128
	for _, e := range p.Events {
		size += len(e) + 2
	}
	b := fmt.Appendf(make([]byte, 0, size), pageStart, p.Scanned, p.Head)
	for i, e := range p.Events {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(append(b, '\n'), e...)
	}
	return append(b, "\n]}"...), nil
}

// UnmarshalJSON reads what MarshalJSON wrote. The events point into data.
func (p *Page) UnmarshalJSON(data []byte) error {
	lines := bytes.Split(data, []byte("\n"))
	if _, err := fmt.Sscanf(string(lines[0]), pageStart, &p.Scanned, &p.Head); err != nil || len(lines) < 2 {
		return errors.New("not a page of events")
	}
	p.Events = make([]json.RawMessage, len(lines)-2)
	for i := range p.Events {
		p.Events[i] = bytes.TrimSuffix(lines[i+1], []byte(","))
	}
	return nil
}

// BlobRequest asks for a blob from an offset on.
type BlobRequest struct {
	Blob   string `json:"blob"`
	Offset int64  `json:"offset,omitempty"`
}

// BlobChunk is the next piece of a blob that has Size bytes in all.
type BlobChunk struct {
	Data []byte `json:"data"`
	Size int64  `json:"size"`
}

// Epoch fences off the agents that came before.
type Epoch struct {
	Epoch int64 `json:"epoch"`
}
