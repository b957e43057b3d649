package api

import (
	"errors"
	"fmt"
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

// SendRequest queues a message.
type SendRequest struct {
	Session  string   `json:"session"`
	Message  string   `json:"message,omitempty"`
	Text     string   `json:"text"`
	Delivery Delivery `json:"delivery,omitempty"`
	Attachment
}

// Validate checks the text, the delivery and the names.
func (r SendRequest) Validate() error {
	return errors.Join(checkText(r.Text), r.Delivery.check(), checkNames("message", r.Message), r.Attachment.Validate())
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
