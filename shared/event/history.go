package event

// Names of the events that change what a model sees of a session's past.
var (
	TypeCompactionStarted = define[CompactionStarted]("compaction.started", 1, "The next request asks for a summary. The `model.replied` with `summary` set replaces the history for the model; the log keeps it all.")
	TypeHistoryInherited  = define[HistoryInherited]("history.inherited", 1, "A fork or an import takes over earlier events as its past. Nothing in them runs or earns merit.")
)

// CompactionStarted begins a compaction within a turn.
type CompactionStarted struct {
	Reason string `json:"reason"` // "user", "size" or "overflow"
	Run    string `json:"run"`
}

// HistoryInherited follows session.started, in as many parts as its size needs.
type HistoryInherited struct {
	From string `json:"from,omitempty"` // the session that was forked
	Last bool   `json:"last"`           // no further part follows
	Body struct {
		Events []Event `json:"events"`
	} `json:"-"`
}
