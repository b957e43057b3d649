package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	quick "github.com/segmentio/encoding/json"

	"github.com/muyu-harness/muyu/shared/event"
)

// maxDepth is how deep encoding/json lets values nest.
const maxDepth = 10_000

// CheckDepth refuses JSON that is nested more than some levels deep, at most 10,000.
// It comes before decoding, which would follow any nesting to the stack's end.
func CheckDepth(data []byte, levels int) error {
	if len(data) <= levels || bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= levels {
		return nil
	}
	if spare := maxDepth - levels; spare > 0 {
		data = slices.Concat(bytes.Repeat([]byte("["), spare), data, bytes.Repeat([]byte("]"), spare))
	}
	return checkSyntax(data)
}

// checkSyntax has encoding/json's words, which name the fault and quote nothing around it.
func checkSyntax(data []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &struct{}{})); ok {
		// It names only the first byte of a character, such as a quote that a Chinese keyboard types.
		if r, size := utf8.DecodeRune(data[max(syntax.Offset-1, 0):]); size > 1 {
			return fmt.Errorf("not valid JSON: %s", strings.Replace(syntax.Error(), strconv.QuoteRune(rune(data[syntax.Offset-1])), strconv.QuoteRune(r), 1))
		}
		return fmt.Errorf("not valid JSON: %w", syntax)
	}
	return nil
}

// DecodeStrict reads a JSON object into v. Its errors name the field that is
// unknown or of the wrong type. No data at all counts as {}.
func DecodeStrict(data []byte, v any) error {
	data = bytes.TrimSpace(data)
	if len(data) == 0 {
		return nil
	}
	if err := CheckDepth(data, maxDepth); err != nil {
		return err
	}
	rest, err := quick.Parse(data, v, quick.DisallowUnknownFields)
	if err == nil && len(rest) == 0 {
		return nil
	}
	return cmp.Or(checkSyntax(data), inJSONTerms(err))
}

// inJSONTerms words what is wrong with well-formed JSON, without Go's names.
func inJSONTerms(cause error) error {
	err, wrongType := errors.AsType[*json.UnmarshalTypeError](cause)
	if !wrongType {
		return errors.New(strings.TrimPrefix(fmt.Sprint(cause), "json: "))
	}
	start, _ := strconv.Unquote(err.Value) // of the value, unless that overflows
	if start == "" {
		return fmt.Errorf("%q is out of range", err.Field)
	}
	found := cmp.Or(map[byte]string{'"': "string", '[': "array", '{': "object", 't': "boolean", 'f': "boolean"}[start[0]], "number")
	if err.Field == "" {
		return fmt.Errorf("expected a JSON object, not this %s", found)
	}
	kind := strings.TrimRight(err.Type.Kind().String(), "0123456789")
	names := map[string]string{"slice": "array", "struct": "object", "map": "object", "int": "integer", "uint": "integer", "float": "number", "bool": "boolean"}
	return fmt.Errorf("%q must be of type %s, not %s", err.Field, cmp.Or(names[kind], kind), found)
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
	if err := CheckDepth(data, maxDepth); err != nil { // a user's program may have written it
		return fmt.Errorf("the reply is %w", err)
	}
	return event.Unmarshal(data, reply)
}
