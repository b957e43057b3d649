package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	quick "github.com/segmentio/encoding/json"

	"github.com/muyu-harness/muyu/shared/event"
)

// maxDepth is how deep encoding/json lets values nest.
const maxDepth = 10_000

// shallow is true if data cannot nest deeper than that. The quick decoder would follow any nesting to the stack's end.
func shallow(data []byte) bool {
	return len(data) <= maxDepth || bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= maxDepth
}

// DecodeStrict reads a JSON object into v. Its errors name the field that is
// unknown or of the wrong type. No data at all counts as {}.
func DecodeStrict(data []byte, v any) error {
	data = bytes.TrimSpace(data)
	if len(data) == 0 {
		return nil
	}
	if shallow(data) {
		if rest, err := quick.Parse(data, v, quick.DisallowUnknownFields); err == nil && len(rest) == 0 {
			return nil
		}
	}
	// encoding/json has the last word, since it limits nesting and says more exactly what is wrong.
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	err := dec.Decode(v)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isWrongType && wrongType.Field == "":
		return fmt.Errorf("expected a JSON object, not a %s", wrongType.Value)
	case isWrongType:
		return inJSONTerms(wrongType)
	case err != nil && strings.HasPrefix(err.Error(), "json: unknown field"):
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case err != nil:
		return fmt.Errorf("not valid JSON: %w", err)
	case dec.InputOffset() < int64(len(data)):
		return errors.New("not valid JSON: text follows the object")
	}
	return nil
}

// inJSONTerms words a field's wrong type without Go's names for types and for embedded structs.
func inJSONTerms(err *json.UnmarshalTypeError) error {
	field := strings.Join(slices.DeleteFunc(strings.Split(err.Field, "."), func(name string) bool { return name >= "A" && name < "a" }), ".")
	kind := strings.TrimRight(err.Type.Kind().String(), "0123456789")
	names := map[string]string{"slice": "array", "struct": "object", "map": "object", "int": "integer", "uint": "integer", "float": "number", "bool": "boolean"}
	return fmt.Errorf("%q must be of type %s, not %s", field, cmp.Or(names[kind], kind), err.Value)
}

// encode and decodeReply call a type's own methods directly, because
// encoding/json would scan all that passes through them once more.
func encode(v any) []byte {
	if m, ok := v.(json.Marshaler); ok {
		if data, err := m.MarshalJSON(); err == nil {
			return data
		}
	}
	return event.JSON(v)
}

func decodeReply(data []byte, reply any) error {
	if u, ok := reply.(json.Unmarshaler); ok {
		return u.UnmarshalJSON(data)
	}
	if !shallow(data) && !json.Valid(data) { // a user's program may have written it
		return fmt.Errorf("the reply is not JSON, or nests over %d deep", maxDepth)
	}
	return event.Unmarshal(data, reply)
}
