package api

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/event"
)

// The operations on the sessions that are kept. Export and import have routes of their own; see docs/sessions.md.
var (
	ListSessions = declare[ListRequest, SessionList](Spec{
		Name: "session.list", Scope: Read, Owner: "ui", Route: "GET /api/sessions",
		Doc: "List sessions, the last used first.",
	})
	SearchSessions = declare[FindRequest, FindReply](Spec{
		Name: "session.search", Scope: Read, Owner: "ui", Route: "GET /api/sessions/search",
		Doc: "Find the messages, calls and output that hold all of `query`'s words, the newest first.",
	})
	RenameSession = declare[RenameRequest, Done](Spec{
		Name: "session.rename", Scope: Owner, Owner: "agent", Route: "PUT /api/sessions/:session/title",
		Doc: "Give the session a title.",
	})
	ArchiveSession = declare[ArchiveRequest, Done](Spec{
		Name: "session.archive", Scope: Owner, Owner: "agent", Route: "PUT /api/sessions/:session/archived",
		Doc: "Take the session out of the usual list, or with `archived` false put it back.",
	})
	ForkSession = declare[ForkRequest, SessionRef](Spec{
		Name: "session.fork", Scope: Owner, Owner: "agent", Route: "POST /api/sessions/:session/fork",
		Doc: "Start a session with a copy of this one's conversation, up to the message `at`.",
	})
	ImportSession = declare[ImportRequest, SessionRef](Spec{
		Name: "session.import", Scope: Owner, Owner: "agent",
		Doc: "Start a session in `cwd` with the conversation in `events` as its past. Nothing in it runs.",
	})
	DeleteSession = declare[SessionRef, Done](Spec{
		Name: "session.delete", Scope: Owner, Owner: "agent", Route: "DELETE /api/sessions/:session",
		Doc: "Stop the session, and erase it with its subagents, jobs and checkpoints. It answers once no file holds their text.",
	})
	ReportDisk = declare[None, DiskReport](Spec{
		Name: "disk.report", Scope: Read, Owner: "ui", Route: "GET /api/disk",
		Doc: "What takes up the room in MUYU_HOME, and which sessions are the largest.",
	})
)

// What the services do for one another to serve those.
var (
	PickEvents = declare[PickRequest, Page](Spec{
		Name: "log.pick", Scope: Service, Owner: "bus",
		Doc: "Read the events with the given seqs.",
	})
	MeasureLog = declare[None, LogSizes](Spec{
		Name: "log.measure", Scope: Service, Owner: "bus",
		Doc: "The size of each session's bodies.",
	})
	ScrubLog = declare[None, None](Spec{
		Name: "log.scrub", Scope: Service, Owner: "bus",
		Doc: "Empty the write-ahead log, which may still hold erased bodies.",
	})
	EraseJobs = declare[SessionRef, None](Spec{
		Name: "job.erase", Scope: Service, Owner: "runner",
		Doc: "Kill a deleted session's jobs, and forget its commands and their output.",
	})
	EraseIndex = declare[SessionRef, None](Spec{
		Name: "search.erase", Scope: Service, Owner: "ui",
		Doc: "Remove the parts of the search index that hold a deleted session's words.",
	})
)

// ListRequest selects sessions. Limit defaults to 200.
type ListRequest struct {
	Cwd      string `json:"cwd,omitempty"`
	Parent   string `json:"parent,omitempty"`   // subagents are listed only under their parent
	Archived bool   `json:"archived,omitempty"` // the archived sessions instead of the others
	Session  string `json:"session,omitempty"`  // just this one, wherever it is listed
	Active   bool   `json:"active,omitempty"`   // those that run or need a person come first
	Limit    int    `json:"limit,omitempty"`
	// Offset skips that many sessions.
	Offset int `json:"offset,omitempty"`
}

// Validate checks the range.
func (r ListRequest) Validate() error {
	if r.Limit < 0 || r.Offset < 0 {
		return errors.New(`"limit" and "offset" cannot be negative`)
	}
	return nil
}

// SessionList is true as of Seq, which is no earlier than the request.
type SessionList struct {
	Seq      int64      `json:"seq"`
	Mode     event.Mode `json:"mode"` // what a new session gets unless it chooses
	Total    int        `json:"total"`
	Sessions []Summary  `json:"sessions"`
}

// Status is what a session is doing.
type Status string

// The statuses.
const (
	Idle     Status = "idle"
	Running  Status = "running"
	NeedsYou Status = "needs_you" // an approval is pending
	Paused   Status = "paused"
	Failed   Status = "failed"
)

// Values lists the statuses.
func (Status) Values() []string { return []string{"idle", "running", "needs_you", "paused", "failed"} }

// Summary is a session as lists show it.
type Summary struct {
	Session  string     `json:"session"`
	Title    string     `json:"title"` // as it was named, or else the start of its first message
	Cwd      string     `json:"cwd"`
	Mode     event.Mode `json:"mode"`
	Parent   string     `json:"parent,omitempty"` // of a subagent
	From     string     `json:"from,omitempty"`   // the session that it is a fork of
	Archived bool       `json:"archived,omitempty"`
	Manual   bool       `json:"manual,omitempty"`
	Status   Status     `json:"status"`
	Updated  time.Time  `json:"updated"`
	Seq      int64      `json:"seq"` // the event at which it was last used
}

// The limits on searches and titles.
const (
	maxQuery = 500 // characters
	maxHits  = 1000
	MaxTitle = 200 // characters
)

// FindRequest searches the sessions. Quotes in Query make a phrase. Limit defaults to 20.
type FindRequest struct {
	Query   string `json:"query"`
	Session string `json:"session,omitempty"`
	Limit   int    `json:"limit,omitempty"`
	Next    int64  `json:"next,omitempty"` // from the last reply, to go on with older hits
}

// Validate checks the query's length and the range.
func (r FindRequest) Validate() error {
	switch {
	case utf8.RuneCountInString(r.Query) > maxQuery:
		return fmt.Errorf("the query is over %d characters; search for a part of it", maxQuery)
	case r.Limit < 0 || r.Limit > maxHits || r.Next < 0:
		return fmt.Errorf(`"limit" must be from 1 to %d, and "next" cannot be negative`, maxHits)
	}
	return checkNames("session", r.Session)
}

// FindReply has a Next if there may be older hits.
type FindReply struct {
	Hits []FindHit `json:"hits"`
	Next int64     `json:"next,omitempty"`
}

// FindHit is one event that matches. Its snippet is Before, Match and After, on one line.
type FindHit struct {
	Session string    `json:"session"`
	Title   string    `json:"title"`
	Event   string    `json:"event"` // its id
	Role    string    `json:"role"`  // "user", "assistant", "tool" or "title"
	Time    time.Time `json:"time"`
	Before  string    `json:"before"`
	Match   string    `json:"match"`
	After   string    `json:"after"`
}

// RenameRequest gives a session a title.
type RenameRequest struct {
	Session string `json:"session"`
	Title   string `json:"title"`
}

// Validate checks the title's length.
func (r RenameRequest) Validate() error {
	if strings.TrimSpace(r.Title) == "" || utf8.RuneCountInString(r.Title) > MaxTitle {
		return fmt.Errorf("a title has 1 to %d characters", MaxTitle)
	}
	return nil
}

// ArchiveRequest puts a session away or brings it back.
type ArchiveRequest struct {
	Session  string `json:"session"`
	Archived bool   `json:"archived"`
}

// ForkRequest copies a conversation. At is the id or the seq of a message or a reply, and defaults to the last.
type ForkRequest struct {
	Session string `json:"session"`
	At      string `json:"at,omitempty"`
	Before  bool   `json:"before,omitempty"` // leave that message out
}

// Validate checks that there is a message to stop before.
func (r ForkRequest) Validate() error {
	if r.Before && r.At == "" {
		return errors.New(`"before" needs a message in "at"`)
	}
	return nil
}

// ImportRequest has the events of an export. The new session is set up like any other in Cwd.
type ImportRequest struct {
	Cwd    string        `json:"cwd"`
	Events []event.Event `json:"events"`
}

// Validate checks the folder.
func (r ImportRequest) Validate() error { return StartRequest{Cwd: r.Cwd}.Validate() }

// DiskReport is in bytes, the largest first.
type DiskReport struct {
	Home     string        `json:"home"`
	Bytes    int64         `json:"bytes"`
	Parts    []DiskPart    `json:"parts"`
	Sessions []SessionSize `json:"sessions"`  // the 20 largest
	KeepDays int           `json:"keep_days"` // the retention setting; 0 keeps all
}

// DiskPart is a file or a folder of the home.
type DiskPart struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// SessionSize counts a session's text in the log, with that of its subagents.
type SessionSize struct {
	Session string `json:"session"`
	Title   string `json:"title"`
	Bytes   int64  `json:"bytes"`
}

// PickRequest names events.
type PickRequest struct {
	Seqs []int64 `json:"seqs"`
}

// LogSizes is in bytes, by session.
type LogSizes struct {
	Sessions map[string]int64 `json:"sessions"`
}
