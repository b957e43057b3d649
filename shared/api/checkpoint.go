package api

import (
	"errors"
	"fmt"

	"github.com/muyu-harness/muyu/shared/event"
)

// The operations on what a session changed in its folder.
var (
	ShowChanges = declare[ChangesRequest, Changes](Spec{
		Name: "changes.show", Scope: Read, Owner: "runner", Route: "GET /api/sessions/:session/changes",
		Doc: "The steps that changed files, and their diff. Undone steps are left out of it, unless one step is asked for.",
	})
	UndoStep = declare[UndoRequest, UndoReply](Spec{
		Name: "changes.undo", Scope: Owner, Owner: "runner", Route: "POST /api/sessions/:session/undo",
		Doc: "Reverse one step, by default the last, and keep all other changes. On a conflict nothing changes.",
	})
	RedoStep = declare[UndoRequest, UndoReply](Spec{
		Name: "changes.redo", Scope: Owner, Owner: "runner", Route: "POST /api/sessions/:session/redo",
		Doc: "Reverse an undo, by default the last.",
	})
)

// EraseCheckpoints is part of deleting a session, once it has stopped.
var EraseCheckpoints = declare[SessionRef, None](Spec{
	Name: "changes.erase", Scope: Service, Owner: "runner",
	Doc: "Erase the content that the checkpoint store keeps for a session.",
})

// MaxDiffFiles is the highest limit of a ChangesRequest.
const MaxDiffFiles = 3000

// ChangesRequest selects the steps From to To, inclusive; 0 leaves that end open.
type ChangesRequest struct {
	Session string `json:"session"`
	From    int    `json:"from,omitempty"`
	To      int    `json:"to,omitempty"`
	// Start skips the files whose paths sort before it.
	Start string `json:"start,omitempty"`
	// Limit is the most files in the reply, 500 by default. Large diffs make it fewer.
	Limit int `json:"limit,omitempty"`
}

// Validate checks the session and the range.
func (r ChangesRequest) Validate() error {
	if r.From < 0 || r.To < 0 || r.To > 0 && r.To < r.From {
		return errors.New(`steps count from 1, and "to" cannot be less than "from"`)
	}
	if r.Limit < 0 || r.Limit > MaxDiffFiles {
		return fmt.Errorf(`"limit" must be from 1 to %d`, MaxDiffFiles)
	}
	return UndoRequest{Session: r.Session}.Validate()
}

// Changes is what the selected steps did.
type Changes struct {
	Steps []Step     `json:"steps"`
	Files []FileDiff `json:"files"`
	Next  string     `json:"next,omitempty"` // the `start` that gives further files
}

// Step is a call that changed something.
type Step struct {
	Step      int            `json:"step"`
	Call      string         `json:"call"`
	Tool      string         `json:"tool"`
	Files     int            `json:"files"`
	Paths     []string       `json:"paths,omitempty"` // the first few
	Undone    bool           `json:"undone,omitempty"`
	Uncertain bool           `json:"uncertain,omitempty"`
	Missed    []event.Missed `json:"missed,omitempty"`
}

// FileDiff compares two states of a path.
type FileDiff struct {
	event.FileChange
	Patch   string `json:"patch,omitempty"` // the hunks of a unified diff
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
	Expired bool   `json:"expired,omitempty"` // its content has left the store
	Steps   []int  `json:"steps,omitempty"`   // those that changed it
	// Origins has, for each added line of Patch, the last step that added such a line.
	Origins []int `json:"origins,omitempty"`
}

// UndoRequest names a step. With DryRun, nothing changes and conflicts are listed instead of being an error.
type UndoRequest struct {
	Session string `json:"session"`
	Step    int    `json:"step,omitempty"`
	DryRun  bool   `json:"dry_run,omitempty"`
	// Job also undoes what changed between calls while the step's job ran, whoever changed it. It needs Step.
	Job bool `json:"job,omitempty"`
}

// Validate checks the session and the step.
func (r UndoRequest) Validate() error {
	if !event.ValidName(r.Session) {
		return errors.New(`"session" must be ` + event.NameRule)
	}
	if r.Step < 0 {
		return errors.New("steps count from 1")
	}
	if r.Job && r.Step == 0 {
		return errors.New("name the step that started the job")
	}
	return nil
}

// UndoReply is what was done to the files, or would be.
type UndoReply struct {
	Step      Step             `json:"step"`
	Files     []FileDiff       `json:"files"`
	More      int              `json:"more,omitempty"` // files that are changed too, but not listed
	Conflicts []event.Obstacle `json:"conflicts,omitempty"`
}
