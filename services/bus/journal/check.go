package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/bus/blobs"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

const maxID = 256

// entry is an event that is fit to store.
type entry struct {
	event.Event
	payload any
}

// check refuses what would break a reader: every stored event decodes, and fits on a line of JSON.
func check(e event.Event) (entry, error) {
	kind, known := event.Lookup(e.Type)
	switch {
	case !known:
		return entry{}, fmt.Errorf("no event has the type %q; see docs/events.md", e.Type)
	case e.ID == "" || len(e.ID) > maxID || strings.ContainsFunc(e.ID, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\\' }):
		return entry{}, fmt.Errorf(`"id" must be 1 to %d ASCII characters, with no space, quote or backslash`, maxID)
	case e.Session != "" && !event.ValidName(e.Session):
		return entry{}, errors.New(`"session" must be ` + event.NameRule)
	case e.Session == "" && e.Type == event.TypeSessionDeleted:
		return entry{}, errors.New(`"session" must name the session to delete`)
	case e.V != 0 && e.V != kind.Version:
		return entry{}, fmt.Errorf("%s has version %d, not %d", e.Type, kind.Version, e.V)
	case e.Time.UTC().Year() < 1 || e.Time.UTC().Year() > 9999:
		return entry{}, errors.New(`"time" must be in the years 1 to 9999`)
	case len(e.Data) > blobs.Threshold:
		return entry{}, fmt.Errorf(`"data" is over %d KiB; text belongs in "body"`, blobs.Threshold>>10)
	}
	var err error
	if e.Data, err = oneLine("data", e.Data); err != nil {
		return entry{}, err
	}
	if e.Blob = ""; e.Body != nil {
		if e.Body, err = oneLine("body", e.Body); err != nil {
			return entry{}, err
		}
	}
	if e.V = kind.Version; len(e.Body) > blobs.Threshold {
		e.Blob = event.BlobHash(e.Body)
	}
	payload, err := e.Payload()
	return entry{e, payload}, err
}

func oneLine(field string, raw json.RawMessage) (json.RawMessage, error) {
	b := bytes.NewBuffer(make([]byte, 0, len(raw)))
	if err := json.Compact(b, raw); err != nil || b.Bytes()[0] != '{' {
		return nil, fmt.Errorf("%q must be a JSON object", field)
	}
	if utf8.Valid(b.Bytes()) {
		return b.Bytes(), nil
	}
	return bytes.ToValidUTF8(b.Bytes(), []byte("\ufffd")), nil
}

func checkAll(events []event.Event) ([]entry, error) {
	entries := make([]entry, len(events))
	for i, e := range events {
		var err error
		if entries[i], err = check(e); err != nil {
			return nil, api.Errorf(api.Invalid, "event %d of the batch: %v", i+1, err)
		}
	}
	return entries, nil
}
