package shell

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/sandbox"
)

// noticeTail is how much of a job's unread output comes with the news of its end.
const noticeTail = 2 << 10

// journal puts jobs in the log, and sees to it that each that starts there also ends there.
//
// A file in the home exists from a runner's start until its orderly end, and
// holds a seq before which none of its jobs is open. So a start that follows an orderly
// end neither scans the processes nor reads the log.
type journal struct {
	path      string
	ctx       context.Context
	stop      context.CancelFunc
	recovered chan struct{} // the jobs of earlier runners are closed
	warm      sync.Once     // the first keeper is started, or no longer wanted
	behind    atomic.Bool   // an event could not be stored
}

func (s *Shell) openJournal() error {
	j := &s.journal
	j.path, j.recovered = s.cfg.Home.Path("run", api.Instance("runner", s.cfg.Name)+".jobs"), make(chan struct{})
	saved, err := os.ReadFile(j.path)
	crashed := err == nil
	if errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(j.path, nil, 0o600)
	}
	if err != nil {
		return err
	}
	j.ctx, j.stop = context.WithCancel(context.Background())
	s.running.Go(func() {
		defer close(j.recovered)
		if crashed {
			s.pool.Sweep()
		}
		j.warm.Do(s.pool.Warm)
		if err := s.recover(crashed, string(saved)); err != nil {
			j.behind.Store(true)
		}
	})
	return nil
}

// recover closes the jobs that a killed runner left open.
func (s *Shell) recover(crashed bool, saved string) error {
	ctx := s.journal.ctx
	head, err := api.ReadHead.Insist(ctx, s.conn, api.None{})
	if err != nil {
		return err
	}
	if crashed {
		after, _ := strconv.ParseInt(saved, 10, 64) // a torn file only costs a longer read
		open := map[string]api.Job{}
		err := eventlog.Each(ctx, s.conn, api.Query{After: min(max(0, after), head.Seq), Type: "job.*"}, false, func(records []eventlog.Record) error {
			for _, r := range records {
				e, payload, _ := r.Decode() // the journal stores only events that decode
				switch p := payload.(type) {
				case *event.JobStarted:
					if p.Runner == s.cfg.Name {
						open[p.Job] = api.Job{Job: p.Job, Session: e.Session, Command: p.Body.Command, Outcome: event.JobLost}
					}
				case *event.JobFinished:
					delete(open, p.Job)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, j := range open {
			s.store(jobFinished(j, ""), jobNotice(j, ""))
		}
	}
	if s.journal.behind.Load() {
		return nil
	}
	return os.WriteFile(s.journal.path, strconv.AppendInt(nil, head.Seq, 10), 0o600)
}

func (s *Shell) closeJournal() {
	s.journal.stop()
	if !s.journal.behind.Load() {
		_ = os.Remove(s.journal.path) // if it stays, the next start looks and finds nothing
	}
}

func (s *Shell) store(events ...event.Event) {
	if _, err := eventlog.Append(s.journal.ctx, s.conn, events...); err != nil {
		s.journal.behind.Store(true)
		s.cfg.Log.Debug("job not recorded", "event", events[0].ID, "error", err)
	}
}

// chronicle stores a job's start, closes stored, and in time stores its end.
func (s *Shell) chronicle(c *command, git sandbox.GitGuard, stored chan<- struct{}) {
	<-s.journal.recovered
	j := c.state()
	started := event.JobStarted{Job: j.Job, Call: c.call.Call, Runner: s.cfg.Name, Origin: j.Origin, Input: c.setting.Input, TTY: c.setting.TTY}
	started.Body.Command, started.Body.Cwd = j.Command, j.Cwd
	s.store(event.New(j.Job+".started", j.Session, started))
	close(stored)

	<-c.ended
	c.mu.Lock()
	j, told, cursor := c.job, c.told, c.cursors[j.Session]
	c.mu.Unlock()
	events := []event.Event{jobFinished(j, plain(c.out.read(-shownTail, shownTail).text))}
	if !told {
		last := c.out.read(-noticeTail, noticeTail)
		events = append(events, jobNotice(j, plain(last.text[min(max(0, cursor-last.from), int64(len(last.text))):])))
	}
	if changed := git.Check(false); changed != "" { // over so long a time, it may be the user's own work
		events = append(events, event.New(j.Job+".git", j.Session, event.NoticePosted{Kind: "job", Body: event.Text{Text: "While job " + j.Job + " ran: " + changed}}))
	}
	s.store(events...)
}

func jobFinished(j api.Job, output string) event.Event {
	finished := event.JobFinished{Job: j.Job, Outcome: j.Outcome, Exit: j.Exit}
	finished.Body.Output = output
	return event.New(j.Job+".finished", j.Session, finished)
}

// jobNotice quotes the output, so that it cannot pass for Muyu's own words or the user's.
func jobNotice(j api.Job, output string) event.Event {
	text := fmt.Sprintf("Job %s (%s) %s.", j.Job, firstLine(j.Command), status(j))
	if output != "" {
		text += " Its output ends: " + string(event.JSON(output))
	}
	return event.New(j.Job+".notice", j.Session, event.NoticePosted{Kind: "job", Body: event.Text{Text: text}})
}
