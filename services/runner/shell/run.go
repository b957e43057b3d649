package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/services/runner/launcher"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/sandbox"
	"github.com/muyu-harness/muyu/shared/tool"
)

const (
	maxCommand = 1 << 20
	maxSeconds = 7 * 24 * 60 * 60
	// lingerLimit is how long what a command left may take to end before it is adopted.
	lingerLimit = 200 * time.Millisecond
	// ttyPatience is short because a program in a terminal is likely to be waiting for input.
	ttyPatience = 2 * time.Second
)

type runArgs struct {
	Command    string  `json:"command"`
	Timeout    float64 `json:"timeout_s,omitempty"`
	Background bool    `json:"background,omitempty"`
	TTY        bool    `json:"tty,omitempty"`
	// The agent's policy acts on Outside, and says what it decided in Call.Confined.
	Outside string `json:"outside_sandbox,omitempty" jsonschema:"Only after the sandbox blocked it: why it must run outside. The user is asked."`
}

// report is the data of a result, for programs.
type report struct {
	Job     string `json:"session_id,omitempty"`
	Running bool   `json:"running,omitempty"`
	Exit    *int   `json:"exit,omitempty"`
	Omitted int64  `json:"omitted,omitempty"`
	Matched *bool  `json:"matched,omitempty"`
}

func (a runArgs) check() error {
	switch {
	case strings.TrimSpace(a.Command) == "":
		return errors.New(`"command" is empty`)
	case len(a.Command) > maxCommand:
		return errors.New(`"command" is over 1 MiB; write a script to a file and run that`)
	case strings.ContainsRune(a.Command, 0):
		return errors.New(`"command" holds a zero byte, which no shell accepts; write it as an escape`)
	}
	return checkSeconds(a.Timeout)
}

func checkSeconds(timeout float64) error {
	if timeout < 0 || timeout > maxSeconds {
		return fmt.Errorf(`"timeout_s" is in seconds, and must be from 0 to %d`, maxSeconds)
	}
	return nil
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// run is the shell tool.
func (s *Shell) run(ctx context.Context, call api.Call, args runArgs) tool.Result {
	if err := args.check(); err != nil {
		return tool.Fail("bad_arguments", "shell: %v", err)
	}
	if found := launcher.Find(s.Name(), args.Command); found != "" {
		return tool.Fail("launcher", "shell: nothing ran: %s starts a process that Muyu could not watch or stop. Run the program itself with background: true", found)
	}
	if jobs := len(s.jobs.list(api.JobQuery{Session: call.Session})); args.Background && jobs >= maxJobs || jobs >= 2*maxJobs {
		return tool.Fail("too_many_jobs", "shell: this session already has %d running jobs; kill one first", jobs)
	}
	spec, err := s.spec(ctx, call, args)
	if err != nil {
		return tool.Fail("not_started", "shell: nothing ran: %v", err)
	}
	var git sandbox.GitGuard
	if spec.Sandbox != nil {
		git = spec.Sandbox.GuardGit()
	}
	c, err := s.start(call, args.Command, spec, seconds(args.Timeout))
	if err != nil {
		return tool.Fail("not_started", "shell: nothing ran: %v", err)
	}
	if args.Background {
		s.promote(ctx, c, event.JobAsked, git)
		id := c.state().Job
		return tool.Result{Output: "[started as job " + id + "; use the job tool to read it or wait for it]", Data: report{Job: id, Running: true}}
	}
	origin := s.attend(ctx, c, args)
	disarmed := git.Check(true)
	var result tool.Result
	if origin == "" {
		s.prepare(c.setting)
		result = s.finished(c, args)
	} else {
		result = s.goesOn(ctx, c, origin, args, git)
	}
	result.Output = withLine(result.Output, disarmed)
	return result
}

func (s *Shell) spec(ctx context.Context, call api.Call, args runArgs) (keeper.Spec, error) {
	spec := keeper.Spec{Dir: call.Cwd, Input: args.Background || args.TTY, TTY: args.TTY}
	if call.Confined {
		spec.Sandbox = new(sandbox.For(s.cfg, call.Cwd))
	}
	var err error
	spec.Env, err = s.environment(ctx, call.Client)
	return spec, err
}

// attend waits until the command has ended, or returns why it goes on as a job.
func (s *Shell) attend(ctx context.Context, c *command, args runArgs) event.JobOrigin {
	patience := time.Duration(s.cfg.Shell.JobAfter) * time.Second
	if args.Timeout > 0 {
		patience = seconds(args.Timeout) + keeper.KillLimit
	} else if args.TTY {
		patience = min(patience, ttyPatience)
	}
	exited := await(ctx, c.proc.Exited(), patience)
	if exited {
		await(ctx, c.proc.Gone(), lingerLimit)
	}
	if ctx.Err() != nil {
		c.kill(event.JobKilled)
	}
	switch {
	case closed(c.proc.Gone()), c.dying() && await(context.Background(), c.proc.Gone(), keeper.KillLimit):
		<-c.ended
		return ""
	case exited:
		return event.JobAdopted
	}
	return event.JobSlow
}

// finished is the result of a command that has ended.
func (s *Shell) finished(c *command, args runArgs) tool.Result {
	e, j := c.unread(c.call.Session), c.state()
	data := report{Exit: j.Exit, Omitted: e.omitted}
	if e.omitted > 0 {
		data.Job = j.Job
		s.jobs.add(c)
	}
	result := tool.Result{Output: e.text, Data: data, Exit: j.Exit, Code: string(j.Outcome)}
	switch {
	case j.Outcome == event.JobTimedOut:
		result.Output = withLine(e.text, fmt.Sprintf("[timed out after %g s and was killed; raise timeout_s, or use background]", args.Timeout))
	case j.Exit == nil:
		result.Output = withLine(e.text, "[the command "+status(j)+"]")
	case *j.Exit != 0:
		result.Code, result.Output = "exit", withLine(e.text, fmt.Sprintf("[exit %d]", *j.Exit))
	case e.text == "":
		result.Code, result.Output = "", "[no output]"
	default:
		result.Code = ""
	}
	result.Output = withLine(result.Output, c.hint(j.Exit, e.text))
	return result
}

// goesOn is the result of a command that becomes a job.
func (s *Shell) goesOn(ctx context.Context, c *command, origin event.JobOrigin, args runArgs, git sandbox.GitGuard) tool.Result {
	e, id := c.unread(c.call.Session), c.state().Job
	s.promote(ctx, c, origin, git)
	var result tool.Result
	note := "still running as job " + id + "; to wait for it, read it with the job tool and a timeout_s"
	if origin == event.JobAdopted {
		code := c.proc.Code()
		result.Exit, note = &code, fmt.Sprintf("exit %d; what it left running is now job %s", code, id)
		if code != 0 {
			result.Code = "exit"
		}
	}
	if c.dying() {
		result.Code, note = "unkillable", "it could not be killed, and is now job "+id
	} else if args.Timeout > 0 {
		note += ", until timeout_s is up"
	}
	result.Output = withLine(withLine(e.text, "["+note+"]"), c.hint(result.Exit, e.text))
	result.Data = report{Job: id, Running: true, Exit: result.Exit, Omitted: e.omitted}
	return result
}
