package textcalls

import (
	"bytes"

	"github.com/segmentio/encoding/json"
)

// quoted is text as it stands between the quotes of a JSON string. Pieces of it can be
// joined as they are, so most of a history is never decoded.
type quoted []byte

func quote(text string) quoted {
	if text == "" {
		return nil
	}
	encoded := json.AppendEscape(make([]byte, 0, len(text)+len(text)/8+8), text, 0)
	return encoded[1 : len(encoded)-1]
}

func (q quoted) String() string {
	return string(json.AppendUnescape(nil, bytes.Join([][]byte{nil, q, nil}, []byte(`"`)), 0))
}

func (q quoted) withoutLastNewline() quoted {
	for _, newline := range []string{`\n`, `\u000a`, `\u000A`} {
		rest, found := bytes.CutSuffix(q, []byte(newline))
		if escapes := len(rest) - len(bytes.TrimRight(rest, `\`)); found && escapes%2 == 0 {
			return rest
		}
	}
	return q
}

// disarm is [disarm]. Some encoders write < as \u003c.
func (q quoted) disarm(all bool) quoted {
	if !bytes.Contains(q, []byte("<<<")) && !bytes.Contains(q, []byte("003")) {
		return q
	}
	return quote(disarm(q.String(), all))
}
