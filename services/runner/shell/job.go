package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/keeper"
	"github.com/muyu-harness/muyu/shared/tool"
)

const (
	// endOfInput is Ctrl-D. It closes a pipe, as it would end a terminal's input.
	endOfInput = "\x04"
	maxPattern = 4096
	writeLimit = 5 * time.Second
	// After a write, an answer is awaited for answerLimit, and is taken as whole after quietLimit.
	answerLimit, quietLimit = time.Second, 200 * time.Millisecond
	// overlap is how much of what was searched is searched again with new output.
	overlap = 4 << 10
)

type jobArgs struct {
	Job     string  `json:"session_id,omitempty"`
	Action  string  `json:"action"`
	Input   string  `json:"input,omitempty"`
	Until   string  `json:"until,omitempty"`
	Timeout float64 `json:"timeout_s,omitempty"`
	Offset  *int64  `json:"offset,omitempty"`
	Outside string  `json:"outside_sandbox,omitempty"` // as for the shell tool
}

// check returns the pattern to wait for, if there is one.
func (a jobArgs) check() (*regexp.Regexp, error) {
	switch {
	case a.Action != "read" && a.Action != "write" && a.Action != "kill":
		return nil, fmt.Errorf(`"action" is %q, but must be read, write, kill or list`, a.Action)
	case a.Job == "":
		return nil, errors.New(`"session_id" must name a job; action "list" shows them`)
	case (a.Action == "write") != (a.Input != ""):
		return nil, errors.New(`action "write" needs "input", and no other takes it`)
	case len(a.Input) > maxCommand:
		return nil, errors.New(`"input" is over 1 MiB; send less at once`)
	case len(a.Until) > maxPattern:
		return nil, fmt.Errorf(`"until" is over %d bytes`, maxPattern)
	case a.Offset != nil && *a.Offset < 0:
		return nil, errors.New(`"offset" cannot be negative`)
	}
	if err := checkSeconds(a.Timeout); err != nil || a.Until == "" {
		return nil, err
	}
	if _, err := regexp.Compile(a.Until); err != nil {
		return nil, fmt.Errorf(`"until": %w`, err)
	}
	return regexp.Compile("(?m)" + a.Until)
}

// act is the job tool.
func (s *Shell) act(ctx context.Context, call api.Call, args jobArgs) tool.Result {
	if args.Action == "list" {
		return s.listing(call)
	}
	until, err := args.check()
	if err != nil {
		return tool.Fail("bad_arguments", "job: %v", err)
	}
	c := s.jobs.find(call, args.Job)
	if c == nil {
		return tool.Fail("unknown_job", "job: there is no job %q; it may have ended long ago, or before Muyu restarted. %s", args.Job, s.listing(call).Output)
	}
	from := c.enter(call.Session)
	if args.Offset != nil {
		from = *args.Offset
	}
	written, _ := c.out.watch()
	switch args.Action {
	case "write":
		err = s.write(ctx, c, call, args.Input)
	case "kill":
		if c.kill(event.JobKilled); !await(ctx, c.ended, keeper.KillLimit+strayLimit) {
			err = errors.New("not all its processes have ended; one may belong to another user")
		}
	}
	var matched *bool
	switch limit := seconds(args.Timeout); {
	case err != nil:
	case until != nil:
		if limit == 0 {
			limit = time.Duration(s.cfg.Shell.JobAfter) * time.Second
		}
		matched = new(c.awaitMatch(ctx, from, until, limit))
	case limit > 0:
		await(ctx, c.ended, limit)
	case args.Action == "write":
		c.awaitAnswer(ctx, written)
	}
	j := c.leave(call.Session)
	if err != nil {
		return tool.Fail("job_refused", "job %s %s: %v", j.Job, status(j), err)
	}
	return s.reading(ctx, c, call, j, args.Offset, matched)
}

func (s *Shell) reading(ctx context.Context, c *command, call api.Call, j api.Job, offset *int64, matched *bool) tool.Result {
	var e excerpt
	if offset != nil {
		e = c.out.page(*offset)
	} else {
		e = c.unread(call.Session)
	}
	note := "job " + j.Job + " " + status(j)
	if matched != nil && !*matched {
		note += "; the pattern did not appear"
	}
	result := tool.Result{
		Output: withLine(withLine(e.text, "["+note+"]"), c.hint(j.Exit, e.text)),
		Data:   report{Job: j.Job, Running: j.Outcome == "", Exit: j.Exit, Omitted: e.omitted, Matched: matched},
	}
	if ctx.Err() != nil {
		result.Code = "cancelled"
	}
	return result
}

func (s *Shell) listing(call api.Call) tool.Result {
	q := api.JobQuery{Session: call.Session}
	if call.ByUser {
		q.Session = ""
	}
	list := api.JobList{Jobs: s.jobs.list(q)}
	text := "No job is running."
	if len(list.Jobs) > 0 {
		text = "Running:"
	}
	for _, j := range list.Jobs {
		text += "\n" + j.Job + "  " + firstLine(j.Command)
	}
	return tool.Result{Output: text, Data: list}
}

// enter returns how far a session has read. If the job ends before leave, its
// own session learns that from the call's result, and needs no notice.
func (c *command) enter(session string) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if session == c.call.Session {
		c.watchers++
	}
	return c.cursors[session]
}

func (c *command) leave(session string) api.Job {
	c.mu.Lock()
	defer c.mu.Unlock()
	if session == c.call.Session {
		c.watchers--
	}
	return c.job
}

func (s *Shell) write(ctx context.Context, c *command, call api.Call, input string) error {
	switch {
	case closed(c.ended):
		return errors.New("it takes no more input")
	case call.Confined && !c.call.Confined:
		return errors.New("it runs outside the sandbox; to write to it, give the reason in outside_sandbox and the user is asked")
	case c.proc.Input == nil:
		return errors.New("it has no input; start it with background or tty to write to it")
	}
	last := false
	if c.setting.TTY { // the Enter key
		input = strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(input)
	} else {
		input, last = strings.CutSuffix(input, endOfInput)
	}
	input, err := s.encoding.NewEncoder().String(input)
	if err != nil {
		return fmt.Errorf("the input cannot be written in %s", s.charset)
	}
	if !c.writing.TryLock() {
		return errors.New("it has not read the last input yet, so this was not sent")
	}
	done := make(chan struct{})
	var failure error
	s.running.Go(func() {
		defer close(done)
		defer c.writing.Unlock()
		if _, failure = c.proc.Input.WriteString(input); failure == nil && last {
			failure = c.proc.Input.Close()
		}
	})
	if !await(ctx, done, writeLimit) {
		return errors.New("it is not reading its input; the rest is sent when it does")
	}
	if failure != nil {
		return errors.New("its input is closed")
	}
	return nil
}

// awaitMatch reports whether the output from an offset on matches before the job ends or the time is up.
func (c *command) awaitMatch(ctx context.Context, from int64, until *regexp.Regexp, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var searched []byte
	for {
		ended := closed(c.ended)
		_, grown := c.out.watch()
		p := c.out.read(from, readSize)
		searched, from = append(searched, p.text...), p.to
		switch {
		case until.MatchString(plain(searched)):
			return true
		case ctx.Err() != nil, ended && len(p.text) == 0:
			return false
		case len(p.text) == 0:
			select {
			case <-grown:
			case <-c.ended:
			case <-ctx.Done():
			}
		case len(searched) > overlap:
			searched = searched[len(searched)-overlap:]
			searched = searched[bytes.IndexByte(searched[:overlap/2], '\n')+1:]
		}
	}
}

// awaitAnswer waits until there is output beyond an offset and it has paused, but not for long.
func (c *command) awaitAnswer(ctx context.Context, from int64) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	for {
		size, grown := c.out.watch()
		var quiet <-chan time.Time
		if size > from {
			quiet = time.After(quietLimit)
		}
		select {
		case <-grown:
			continue
		case <-quiet:
		case <-c.ended:
		case <-ctx.Done():
		}
		return
	}
}
