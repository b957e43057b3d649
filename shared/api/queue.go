package api

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The operations on a session's queue.
var (
	SendMessage = declare[SendRequest, Sent](Spec{
		Name: "message.send", Scope: Owner, Owner: "agent", Route: "POST /api/sessions/:session/messages",
		Doc: "Queue a message. Giving `message` makes it safe to repeat.",
	})
	EditMessage = declare[EditRequest, Done](Spec{
		Name: "message.edit", Scope: Owner, Owner: "agent", Route: "PATCH /api/sessions/:session/messages/:message",
		Doc: "Change a queued message's text, or its delivery.",
	})
	DeleteMessage = declare[MessageRef, Done](Spec{
		Name: "message.delete", Scope: Owner, Owner: "agent", Route: "DELETE /api/sessions/:session/messages/:message",
		Doc: "Drop a queued message.",
	})
	ReorderQueue = declare[ReorderRequest, Done](Spec{
		Name: "queue.reorder", Scope: Owner, Owner: "agent", Route: "PUT /api/sessions/:session/queue",
		Doc: "Move the listed messages to the front of the queue, in that order.",
	})
)

// MaxText is the longest message, in bytes.
const MaxText = 8 << 20

// Delivery says when a message reaches the model.
type Delivery string

// The deliveries.
const (
	InTurn Delivery = "queue" // after the messages before it
	Steer  Delivery = "steer" // inside the running turn, after the current reply's results
	Now    Delivery = "now"   // stop the turn and run this
)

// Values lists the deliveries.
func (Delivery) Values() []string { return []string{"queue", "steer", "now"} }

func (d Delivery) check() error {
	if d != "" && !slices.Contains(d.Values(), string(d)) {
		return fmt.Errorf(`"delivery" is %q; use queue, steer or now`, d)
	}
	return nil
}

func checkText(text string) error {
	if len(text) > MaxText {
		return fmt.Errorf("the message is over %d MiB; save it in a file and name the file instead", MaxText>>20)
	}
	if strings.TrimSpace(text) == "" {
		return errors.New(`"text" is empty`)
	}
	return nil
}

// MaxImages is how much one message's images may hold together, in bytes.
const MaxImages = 10 << 20

func checkImages(images []string) error {
	size := 0
	for i, image := range images {
		head, encoded, _ := strings.Cut(image, ";base64,")
		content, err := base64.StdEncoding.DecodeString(encoded)
		kind := http.DetectContentType(content)
		if err != nil || head != "data:"+kind || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
			return fmt.Errorf("image %d is not a PNG, JPEG, GIF or WebP in a base64 data URL", i+1)
		}
		if size += len(content); size > MaxImages {
			return fmt.Errorf("the images are over %d MiB together; send fewer or smaller ones", MaxImages>>20)
		}
	}
	return nil
}

// SendRequest queues a message.
type SendRequest struct {
	Session  string   `json:"session"`
	Message  string   `json:"message,omitempty"`
	Text     string   `json:"text"`
	Images   []string `json:"images,omitempty"` // data URLs
	Delivery Delivery `json:"delivery,omitempty"`
	Attachment
}

// Validate checks the text, the delivery and the names.
func (r SendRequest) Validate() error {
	return errors.Join(checkText(r.Text), checkImages(r.Images), r.Delivery.check(), checkNames("message", r.Message), r.Attachment.Validate())
}

// Sent names a message that is safely in the log.
type Sent struct {
	Message string `json:"message"`
	Seq     int64  `json:"seq"`
}

// MessageRef names a queued message.
type MessageRef struct {
	Session string `json:"session"`
	Message string `json:"message"`
}

// EditRequest changes what it gives, and leaves the rest.
type EditRequest struct {
	Session  string   `json:"session"`
	Message  string   `json:"message"`
	Text     string   `json:"text,omitempty"`
	Delivery Delivery `json:"delivery,omitempty"`
}

// Validate checks that there is something to change.
func (r EditRequest) Validate() error {
	if r.Text == "" && r.Delivery != "" {
		return r.Delivery.check()
	}
	return errors.Join(checkText(r.Text), r.Delivery.check())
}

// ReorderRequest reorders a queue.
type ReorderRequest struct {
	Session string   `json:"session"`
	Order   []string `json:"order"`
}
