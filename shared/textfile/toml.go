package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// DecodeTOML fills v. Its errors name the line, and any key that v does not have.
func DecodeTOML(text []byte, v any) error {
	err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(v)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q; correct or remove it", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := broken.Position()
		if strings.Contains(broken.Error(), "struct field") {
			return fmt.Errorf("line %d: %s has a value of the wrong type; correct it", line, strings.Join(broken.Key(), "."))
		}
		return fmt.Errorf("line %d: %s; correct that line", line, strings.TrimPrefix(broken.Error(), "toml: "))
	}
	return err
}
