package event

import "io/fs"

// Names of the events about changes to files.
var (
	TypeCheckpointRecorded = define[CheckpointRecorded]("checkpoint.recorded", 1, "What a call changed in the workspace. A call that changed nothing has none.")
	TypeUndoStarted        = define[UndoStarted]("undo.started", 1, "A step is about to be undone or redone. No file changes before this is stored.")
	TypeUndoFinished       = define[UndoFinished]("undo.finished", 1, "The undo or redo is over. Unless it is `complete`, the step keeps its state and can be tried again.")
)

// CheckpointID is the id of the checkpoint.recorded event that has a call's own changes.
func CheckpointID(call string) string { return call + ".checkpoint" }

// FileVersion is one state of a file, link or folder.
type FileVersion struct {
	Mode fs.FileMode `json:"mode"`           // permissions, with bit 31 for a folder or bit 27 for a link
	Hash string      `json:"hash,omitempty"` // of the content, or of a link's target
}

// FileChange is what became of one path, which is absolute only outside the workspace.
type FileChange struct {
	Path   string       `json:"path"`
	Before *FileVersion `json:"before,omitempty"`
	After  *FileVersion `json:"after,omitempty"`
}

// Gap is why a change was not captured.
type Gap string

// The gaps.
const (
	GapIgnored    Gap = "ignored"    // an ignored folder, or a large ignored file
	GapLater      Gap = "later"      // it changed again before the call's work could be looked at
	GapJob        Gap = "job"        // it changed between calls, while the call's job ran: the job's work or the user's
	GapLarge      Gap = "large"      // over the limit for one file
	GapFull       Gap = "full"       // over the folder's share of the store
	GapCrowded    Gap = "crowded"    // the folder has too many files, or is too slow to scan
	GapUnreadable Gap = "unreadable" // no permission, a special file, or a name that is not UTF-8
	GapHidden     Gap = "hidden"     // the sandbox hides it
	GapStorage    Gap = "storage"    // the store could not be written
)

// Values lists the gaps.
func (Gap) Values() []string {
	return []string{"ignored", "later", "job", "large", "full", "crowded", "unreadable", "hidden", "storage"}
}

// Explain says what the gap means.
func (g Gap) Explain() string {
	return map[Gap]string{
		GapIgnored:    "ignored",
		GapLater:      "changed after the call had ended",
		GapJob:        "changed between calls, by its job or by you",
		GapLarge:      "too large",
		GapFull:       "over the folder's share of undo.store_mb",
		GapCrowded:    "the folder has too many files to scan",
		GapUnreadable: "cannot be read",
		GapHidden:     "hidden, as it may hold credentials",
		GapStorage:    "the checkpoint store failed",
	}[g]
}

// Missed is a path whose change cannot be shown or undone. "." is the whole folder.
type Missed struct {
	Path string `json:"path"`
	Gap  Gap    `json:"gap"`
}

// Obstacle is a path that an undo cannot change.
type Obstacle struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// CheckpointRecorded lists a call's changes, sorted by path. A subagent's are
// recorded in the top session, under the call and step of the task that it came from.
type CheckpointRecorded struct {
	Call  string `json:"call"`
	Tool  string `json:"tool"`
	Step  int    `json:"step"`
	Files int    `json:"files"`
	// Uncertain says that another call or a job was at work too, or that the runner was killed meanwhile.
	Uncertain bool `json:"uncertain,omitempty"`
	Body      struct {
		Changes []FileChange `json:"changes,omitempty"`
		Missed  []Missed     `json:"missed,omitempty"`
		// Meanwhile has the changes that Missed names with GapJob. They come in further events, for the step that started the job.
		Meanwhile []FileChange `json:"meanwhile,omitempty"`
	} `json:"-"`
}

// UndoStarted is the whole plan of an undo or redo. Its id is the event's.
type UndoStarted struct {
	Undo string `json:"undo"`
	Step int    `json:"step"`
	Redo bool   `json:"redo,omitempty"`
	// Job says that from now on, what has changed while the step's job ran counts as the step's.
	Job  bool `json:"job,omitempty"`
	Body struct {
		Changes []FileChange `json:"changes,omitempty"`
	} `json:"-"`
}

// UndoFinished closes an undo or redo.
type UndoFinished struct {
	Undo     string `json:"undo"`
	Step     int    `json:"step"`
	Redo     bool   `json:"redo,omitempty"`
	Complete bool   `json:"complete"`
	Body     struct {
		Left []Obstacle `json:"left,omitempty"`
	} `json:"-"`
}
