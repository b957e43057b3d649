package api

import (
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// ListJobs only looks. Reading, writing and killing are calls of the job tool, and so events.
var ListJobs = declare[JobQuery, JobList](Spec{
	Name: "job.list", Scope: Read, Owner: "runner", Route: "GET /api/jobs",
	Doc: "List the running jobs, oldest first. To read, write to or kill one, run the `job` tool.",
})

// JobQuery selects jobs.
type JobQuery struct {
	Session string `json:"session,omitempty"`
	All     bool   `json:"all,omitempty"` // also those that ended lately
}

// JobList is in the order of starting.
type JobList struct {
	Jobs []Job `json:"jobs"`
}

// Job is a command that went on after its call. It is running until it has an Outcome.
type Job struct {
	Job     string           `json:"job"`
	Session string           `json:"session"`
	Command string           `json:"command"`
	Cwd     string           `json:"cwd"`
	Origin  event.JobOrigin  `json:"origin"`
	Started time.Time        `json:"started"`
	Ended   time.Time        `json:"ended,omitzero"`
	Outcome event.JobOutcome `json:"outcome,omitempty"`
	Exit    *int             `json:"exit,omitempty"`
}
