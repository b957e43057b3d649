package event

// Names of the events about a session's queue.
var (
	TypeMessageQueued    = define[MessageQueued]("message.queued", 1, "A person's message joins the queue, and releases it if it was held.")
	TypeMessageEdited    = define[MessageEdited]("message.edited", 1, "A queued message gets new text.")
	TypeMessageDeleted   = define[MessageDeleted]("message.deleted", 1, "A queued message is dropped.")
	TypeMessageSteered   = define[MessageSteered]("message.steered", 1, "A queued message is to enter the running turn.")
	TypeMessageDelivered = define[MessageDelivered]("message.delivered", 1, "A steering message leaves the queue and enters the running turn.")
	TypeQueueReordered   = define[QueueReordered]("queue.reordered", 1, "The listed messages move to the front of the queue, in that order.")
)

// MessageQueued adds a message to the end of the queue.
type MessageQueued struct {
	Message string `json:"message"`
	Run     string `json:"run"`
	Steer   bool   `json:"steer,omitempty"`
	Client  string `json:"client,omitempty"` // the command line that its turn lives and dies with
	Budget  Budget `json:"budget,omitzero"`  // for its turn, before the session's
	Body    struct {
		Text   string   `json:"text"`
		Images []string `json:"images,omitempty"` // data URLs
	} `json:"-"`
}

// MessageEdited replaces a queued message's text.
type MessageEdited struct {
	Message string `json:"message"`
	Body    Text   `json:"-"`
}

// MessageDeleted removes a message from the queue.
type MessageDeleted struct {
	Message string `json:"message"`
}

// MessageSteered marks a queued message as steering.
type MessageSteered struct {
	Message string `json:"message"`
}

// MessageDelivered moves a steering message into the history.
type MessageDelivered struct {
	Message string `json:"message"`
	Turn    string `json:"turn"`
}

// QueueReordered moves messages to the front of the queue.
type QueueReordered struct {
	Order []string `json:"order"`
}
