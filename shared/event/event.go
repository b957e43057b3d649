// Package event is the vocabulary of the log: the envelope, and one Go type
// for each thing that can happen.
//
// A payload type's own fields are the event's data: small facts that reports
// need. Its Body field, if it has one, is what people and models wrote. Bodies
// can be erased, so every fold accepts an empty one.
package event

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	quick "github.com/segmentio/encoding/json"
)

// Event is one entry of the log. The journal assigns Seq, and Time if there is none.
type Event struct {
	Seq     int64           `json:"seq,omitzero"`
	ID      string          `json:"id"`
	Time    time.Time       `json:"time,omitzero"`
	Type    string          `json:"type"`
	V       int             `json:"v,omitzero"`
	Session string          `json:"session,omitempty"`
	Data    json.RawMessage `json:"data"`
	Body    json.RawMessage `json:"body,omitempty"`
	// Blob stands in for a large Body on NATS. The follower puts the body back.
	Blob string `json:"blob,omitempty"`
}

// New wraps a value of one of this package's payload types.
func New(id, session string, payload any) Event {
	value := reflect.ValueOf(payload)
	kind, ok := kindsByType[value.Type()]
	if !ok {
		panic(fmt.Sprintf("%T is not an event", payload))
	}
	e := Event{ID: id, Type: kind.Name, V: kind.Version, Session: session, Data: JSON(payload)}
	if kind.Body != nil {
		e.Body = JSON(value.Field(kind.bodyField).Interface())
	}
	return e
}

// Payload decodes e into a pointer to its payload type. It returns nil for a
// type that this version does not know.
func (e Event) Payload() (any, error) {
	kind, ok := Lookup(e.Type)
	if !ok {
		return nil, nil
	}
	value := reflect.New(kind.Data)
	if err := Unmarshal(e.Data, value.Interface()); err != nil {
		return nil, fmt.Errorf("data of %s: %w", e.Type, err)
	}
	if kind.Body != nil && len(e.Body) > 0 {
		if err := Unmarshal(e.Body, value.Elem().Field(kind.bodyField).Addr().Interface()); err != nil {
			return nil, fmt.Errorf("body of %s: %w", e.Type, err)
		}
	}
	return value.Interface(), nil
}

// JSON encodes one of Muyu's own values on one line, leaving <, > and & as they are.
func JSON(v any) json.RawMessage {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
	return b.Bytes()[:b.Len()-1]
}

// Unmarshal decodes events and replies, several times faster than encoding/json.
// It has no limit on nesting, so it is not the first to read what a client sent.
func Unmarshal(data []byte, v any) error { return quick.Unmarshal(data, v) }
