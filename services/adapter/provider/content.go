package provider

import (
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
)

// Part is a piece of a message's content.
type Part struct {
	Type  string          `json:"type"`
	Text  string          `json:"text,omitempty"`
	Image json.RawMessage `json:"image_url,omitempty"`
}

// Content is a message's content, decoded.
type Content []Part

// Text makes content of words alone.
func Text(text string) Content { return Content{{Type: "text", Text: text}} }

// HasParts reports whether the content is an array, and so may hold more than words.
func (m Message) HasParts() bool { return (*m.Content)[0] == '[' }

// Parts decodes the content.
func (m Message) Parts() (c Content, err error) {
	if m.HasParts() {
		err = json.Unmarshal(*m.Content, &c)
		return c, err
	}
	c = Text("")
	return c, json.Unmarshal(*m.Content, &c[0].Text)
}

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

// HasImage reports whether any part is one.
func (c Content) HasImage() bool {
	return slices.ContainsFunc(c, func(p Part) bool { return p.Image != nil })
}

// JSON is a string unless there is an image.
func (c Content) JSON() *json.RawMessage {
	if c.HasImage() {
		return new(json.RawMessage(Encode(nil, c)))
	}
	return new(json.RawMessage(Encode(nil, c.String())))
}
