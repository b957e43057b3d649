package api

import "time"

// The operations on named subscribers.
var (
	ListSubscribers = declare[None, SubscriberList](Spec{
		Name: "subscriber.list", Scope: Read, Owner: "ui", Route: "GET /api/subscribers",
		Doc: "List the named subscribers, with their lag and last error.",
	})
	RemoveSubscriber = declare[SubscriberRef, None](Spec{
		Name: "subscriber.remove", Scope: Owner, Owner: "ui", Route: "DELETE /api/subscribers/:name",
		Doc: "Forget the position of a subscriber that is not running.",
	})
)

// SubscriberRef names a subscriber.
type SubscriberRef struct {
	Name string `json:"name"`
}

// SubscriberList is sorted by name.
type SubscriberList struct {
	Subscribers []Subscriber `json:"subscribers"`
}

// Subscriber is a named position in the log.
type Subscriber struct {
	Name    string    `json:"name"`
	Type    string    `json:"type"`
	Session string    `json:"session,omitempty"`
	Cursor  int64     `json:"cursor"`
	Lag     int       `json:"lag"` // events that it has yet to handle, counted up to 10,000
	Running bool      `json:"running"`
	Failing bool      `json:"failing,omitempty"`
	Error   string    `json:"error,omitempty"` // the last, even if it has worked since
	ErrorAt time.Time `json:"error_at,omitzero"`
}
