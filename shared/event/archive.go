package event

// Names of the events about keeping sessions.
var (
	TypeSessionRenamed  = define[SessionRenamed]("session.renamed", 1, "The session gets a title in place of the start of its first message.")
	TypeSessionArchived = define[SessionArchived]("session.archived", 1, "The session is put away, or brought back. A new message also brings it back.")
	TypeSessionErased   = define[SessionErased]("session.erased", 1, "No file holds a deleted session's text any more. From now on its id can be used again.")
)

// SessionRenamed gives a session its title.
type SessionRenamed struct {
	Body struct {
		Title string `json:"title"`
	} `json:"-"`
}

// SessionArchived takes a session out of the usual list, or puts it back.
type SessionArchived struct {
	Archived bool `json:"archived"`
}

// SessionErased completes what SessionDeleted began.
type SessionErased struct{}
