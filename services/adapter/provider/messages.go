package provider

import (
	"slices"
	"strings"

	"github.com/segmentio/encoding/json" // several times as fast as the standard one on long strings
)

// AppendMessage adds one to a list in the form of [Request.Messages].
func AppendMessage(messages, message []byte) []byte {
	if len(messages) > 0 {
		messages = append(messages, ',')
	}
	return append(messages, message...)
}

// Encode encodes one message. Any raw JSON in it must be valid.
func Encode(message any) []byte {
	data, err := json.Append(nil, message, json.TrustRawMessage)
	if err != nil {
		panic(err)
	}
	return data
}

// Decode takes a list in the form of [Request.Messages] apart.
func Decode[M any](messages []byte) (list []M, err error) {
	err = json.Unmarshal(slices.Concat([]byte("["), messages, []byte("]")), &list)
	return list, err
}

// Part is a piece of a message's content.
type Part struct {
	Type  string          `json:"type"`
	Text  string          `json:"text,omitempty"`
	Image json.RawMessage `json:"image_url,omitempty"`
}

// Content is a message's content. It is written as a string unless it holds an image.
type Content []Part

// Text makes content of words alone.
func Text(text string) Content { return Content{{Type: "text", Text: text}} }

// String has a placeholder for whatever is not text.
func (c Content) String() string {
	var texts []string
	for _, part := range c {
		if part.Type != "text" {
			part.Text = "[" + strings.TrimSuffix(part.Type, "_url") + " left out: this model takes only text]"
		}
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "\n")
}

// Value is what to encode.
func (c Content) Value() any {
	if slices.ContainsFunc(c, func(p Part) bool { return p.Image != nil }) {
		return []Part(c)
	}
	return c.String()
}

// UnmarshalJSON takes a string, an array of parts or null.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]Part)(c))
	}
	*c = Text("")
	return json.Unmarshal(data, &(*c)[0].Text)
}
