package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// inJSONTerms words a field's wrong type without Go's names for types and for embedded structs.
func inJSONTerms(err *json.UnmarshalTypeError) error {
	field := strings.Join(slices.DeleteFunc(strings.Split(err.Field, "."), func(name string) bool { return name >= "A" && name < "a" }), ".")
	kind := strings.TrimRight(err.Type.Kind().String(), "0123456789")
	names := map[string]string{"slice": "array", "struct": "object", "map": "object", "int": "integer", "uint": "integer", "float": "number", "bool": "boolean"}
	return fmt.Errorf("%q must be of type %s, not %s", field, cmp.Or(names[kind], kind), err.Value)
}
