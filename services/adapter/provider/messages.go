package provider

import (
	"bytes"
	"iter"

	"github.com/segmentio/encoding/json" // several times as fast as the standard one on long strings
)

// Message is one in the Chat Completions format. What may be long stays encoded.
type Message struct {
	Role      string           `json:"role"`
	Content   *json.RawMessage `json:"content"` // a string or an array of parts
	Name      string           `json:"name,omitempty"`
	Reasoning *json.RawMessage `json:"reasoning_content,omitempty"`
	Details   *json.RawMessage `json:"reasoning_details,omitempty"`
	Calls     *json.RawMessage `json:"tool_calls,omitempty"`
	CallID    string           `json:"tool_call_id,omitempty"`
}

// UserMessage is one that Muyu adds.
func UserMessage(text string) Message { return Message{Role: "user", Content: Text(text).JSON()} }

// DecodeMessage gives a message that shares data's bytes. It always has content.
func DecodeMessage(data []byte) (m Message, err error) {
	if _, err = json.Parse(data, &m, json.DontCopyRawMessage); m.Content == nil {
		m.Content = Text("").JSON()
	}
	return m, err
}

// HasRole needs no decoding: inside a JSON string every quote is escaped, and Muyu's encoders leave no space.
func HasRole(message []byte, role string) bool {
	return bytes.Contains(message, []byte(`"role":"`+role+`"`))
}

// Messages is an encoded history, which only grows. A copy shares its bytes, and stays as it was.
type Messages struct {
	json []byte
	ends []int
}

// NewMessages has room for size bytes.
func NewMessages(size int) Messages { return Messages{json: make([]byte, 0, size)} }

// JSON is objects separated by commas, with no brackets around them.
func (ms Messages) JSON() []byte { return ms.json }

// Len counts the messages.
func (ms Messages) Len() int { return len(ms.ends) }

// From yields each message from an index on.
func (ms Messages) From(first int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i := first; i < len(ms.ends); i++ {
			start := 0
			if i > 0 {
				start = ms.ends[i-1] + 1
			}
			if !yield(ms.json[start:ms.ends[i]]) {
				return
			}
		}
	}
}

// Add encodes a message.
func (ms *Messages) Add(m Message) {
	ms.AddEncoded()
	ms.json = Encode(ms.json, &m)
	ms.ends[len(ms.ends)-1] = len(ms.json)
}

// AddEncoded adds one message, which may come in pieces.
func (ms *Messages) AddEncoded(pieces ...[]byte) {
	if len(ms.ends) > 0 {
		ms.json = append(ms.json, ',')
	}
	for _, piece := range pieces {
		ms.json = append(ms.json, piece...)
	}
	ms.ends = append(ms.ends, len(ms.json))
}

// Encode appends v as JSON. Any raw JSON in it must be valid, and is not read again.
func Encode(to []byte, v any) []byte {
	data, err := json.Append(to, v, json.TrustRawMessage|json.SortMapKeys)
	if err != nil {
		panic(err)
	}
	return data
}
