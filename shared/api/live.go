package api

// ReplayLive serves a page that already has its one stream, and opens another session.
var ReplayLive = declare[SessionRef, None](Spec{
	Name: "live.repeat", Scope: Read, Owner: "ui", Route: "POST /api/live/replay",
	Doc: "Have the session's live streams send their text so far again, as reset deltas.",
})

// StreamQuery is the query of GET /api/events.
type StreamQuery struct {
	Query
	Follow *bool `json:"follow,omitempty"` // true unless given
	Live   bool  `json:"live,omitempty"`
}
