package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// MaxSize is the most that an import copies. It fits in one batch of the log.
const MaxSize = 60 << 20

// Line is the Format of JSON Lines.
func Line(e event.Event) []byte { return append(event.JSON(e), '\n') }

// Parse reads what Line, or `muyu events --session`, wrote.
func Parse(r io.Reader) ([]event.Event, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxSize {
		return nil, api.Errorf(api.TooLarge, "the file is over %d MiB; import its first lines only", MaxSize>>20)
	}
	var events []event.Event
	number, session := 0, ""
	for line := range bytes.Lines(text) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		e, err := parseLine(line)
		if err == nil && e.Type == event.TypeSessionStarted {
			if session = cmp.Or(session, e.Session); session != e.Session {
				err = errors.New("a second session starts here, but a file holds one")
			}
		}
		if err != nil {
			return nil, api.Errorf(api.Invalid, "line %d: %v; give a file from `muyu sessions export --format jsonl`", number, err)
		}
		events = append(events, Unpack(e)...)
	}
	return events, nil
}

func parseLine(line []byte) (e event.Event, err error) {
	if !utf8.Valid(line) {
		return e, errors.New("not UTF-8")
	}
	if err := json.Unmarshal(line, &e); err != nil {
		return e, fmt.Errorf("not an event in JSON (%w)", err)
	}
	switch kind, known := event.Lookup(e.Type); {
	case !known:
		return e, fmt.Errorf("no event has the type %.80q", e.Type)
	case e.V > kind.Version:
		return e, fmt.Errorf("this %s is from a newer Muyu", e.Type)
	case e.Blob != "":
		return e, errors.New("the event's body is missing")
	}
	_, err = e.Payload()
	return e, err
}
