package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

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
		return fmt.Errorf("line %d: %s", line, explain(text, broken))
	}
	return err
}

func explain(text []byte, broken *toml.DecodeError) string {
	line, column := broken.Position() // from 1, and in bytes
	lines := bytes.SplitN(text, []byte("\n"), line+1)
	at := lines[min(line, len(lines))-1]
	found, _ := utf8.DecodeRune(at[min(column-1, len(at)):])
	switch cause := strings.TrimPrefix(broken.Error(), "toml: "); {
	case strings.Contains(cause, "struct field"):
		return strings.Join(broken.Key(), ".") + " has a value of the wrong type; correct it"
	case strings.Contains(cause, "escape"):
		return cause + `; put a Windows path in single quotes, as in 'C:\work'`
	case found >= utf8.RuneSelf && found != utf8.RuneError: // the library would name only its first byte
		return fmt.Sprintf("%q cannot stand there; outside quotes, type spaces and punctuation in ASCII", found)
	default:
		return cause + "; correct that line"
	}
}
