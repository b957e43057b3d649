package event

// Names of the events about a job: a command that goes on after its call has a result.
var (
	TypeJobStarted  = define[JobStarted]("job.started", 1, "A shell call's processes go on as a job. Its live stream has the job's id.")
	TypeJobFinished = define[JobFinished]("job.finished", 1, "The last of a job's processes has ended.")
)

// JobOrigin is why a command became a job.
type JobOrigin string

// The origins.
const (
	JobAsked   JobOrigin = "background"
	JobSlow    JobOrigin = "slow"    // it had no timeout, and was still running
	JobAdopted JobOrigin = "adopted" // it ended, and left processes behind
)

// Values lists the origins.
func (JobOrigin) Values() []string { return []string{"background", "slow", "adopted"} }

// JobOutcome is how a job ended.
type JobOutcome string

// The ways a job ends.
const (
	JobExited   JobOutcome = "exited"
	JobKilled   JobOutcome = "killed"
	JobTimedOut JobOutcome = "timeout"
	JobStopped  JobOutcome = "stopped" // the runner was asked to stop
	JobLost     JobOutcome = "lost"    // its runner or keeper was killed
)

// Values lists the outcomes.
func (JobOutcome) Values() []string {
	return []string{"exited", "killed", "timeout", "stopped", "lost"}
}

// JobStarted opens a job. Job is the `session_id` of the job tool.
type JobStarted struct {
	Job    string    `json:"job"`
	Call   string    `json:"call"`
	Runner string    `json:"runner,omitempty"` // empty for the stack's own
	Origin JobOrigin `json:"origin"`
	Input  bool      `json:"input,omitempty"` // it can be written to
	TTY    bool      `json:"tty,omitempty"`
	Body   struct {
		Command string `json:"command"`
		Cwd     string `json:"cwd"`
	} `json:"-"`
}

// JobFinished closes a job.
type JobFinished struct {
	Job     string     `json:"job"`
	Outcome JobOutcome `json:"outcome"`
	Exit    *int       `json:"exit,omitempty"` // absent if it was adopted, or did not end by itself
	Body    struct {
		Output string `json:"output"` // the end of it
	} `json:"-"`
}
