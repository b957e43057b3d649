package agent

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/muyu-harness/muyu/services/agent/rule"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/matches"
)

// originsKept bounds a lookout's memory of sessions.
const originsKept = 10_000

// lookout finds one rule's matches, in the log and in the output of jobs.
type lookout struct {
	*rule.Matcher
	agent   *agent
	origins map[string]rule.Origin

	mu    sync.Mutex
	batch rule.Batch
	found chan struct{} // holds a token while the batch has matches
}

func (a *agent) lookout(spec event.Rule) (*lookout, error) {
	m, err := rule.Compile(spec)
	if err != nil {
		return nil, api.Errorf(api.Invalid, "%v", err)
	}
	return &lookout{Matcher: m, agent: a, origins: map[string]rule.Origin{}, found: make(chan struct{}, 1)}, nil
}

func (l *lookout) origin(ctx context.Context, session string) (o rule.Origin, err error) {
	o, known := l.origins[session]
	if !known {
		if len(l.origins) >= originsKept {
			clear(l.origins)
		}
		if o, err = l.agent.origin(ctx, session); err == nil {
			l.origins[session] = o
		}
	}
	return o, err
}

// present is the position from which only what is new is seen.
func (l *lookout) present(ctx context.Context) (event.Position, error) {
	head, err := api.ReadHead.Insist(ctx, l.agent.conn, api.None{})
	position := event.Position{Seq: head.Seq}
	if err != nil || l.Spec.On != "" {
		return position, err
	}
	err = l.scanRunning(ctx, -1, func(job event.JobPosition, _ api.ScanReply) { position.Jobs = append(position.Jobs, job) })
	return position, err
}

// scanRunning looks once at each running job that the rule watches.
func (l *lookout) scanRunning(ctx context.Context, offset int64, each func(event.JobPosition, api.ScanReply)) error {
	running, err := api.ListJobs.Call(ctx, l.agent.conn, api.JobQuery{Session: l.Spec.From})
	for _, j := range running.Jobs {
		o, err := l.origin(ctx, j.Session)
		if err != nil {
			return err
		} else if !l.Watches(j.Session, o) {
			continue
		}
		job := event.JobPosition{Session: j.Session, Job: j.Job, Offset: offset}
		reply, err := api.ScanJob.Call(ctx, l.agent.conn, api.ScanRequest{JobPosition: job, Match: l.Spec.Match})
		if err != nil {
			return err
		}
		job.Offset = reply.Offset
		each(job, reply)
	}
	return err
}

// read goes through the log. It gives see the matches, and the other events that it needs of the watched sessions.
func (l *lookout) read(ctx context.Context, after int64, follow bool, see func(event.Event, any, ...api.RuleMatch)) error {
	return eventlog.Each(ctx, l.agent.conn, api.Query{After: after, Type: l.Types()}, follow, func(records []eventlog.Record) error {
		for _, r := range records {
			if !l.Needs(r) {
				continue
			}
			e, payload, _ := r.Decode() // the journal stores only events that decode
			o, err := l.origin(ctx, e.Session)
			if err != nil {
				return err
			}
			if text, matched := l.Event(e, payload, r, o); matched {
				see(e, payload, api.RuleMatch{Time: e.Time, Session: e.Session, Text: text})
			} else if l.Watches(e.Session, o) {
				see(e, payload)
			}
		}
		return nil
	})
}

// watch gathers matches from a position on, until ctx ends.
func (l *lookout) watch(ctx context.Context, group *errgroup.Group, from event.Position) error {
	if err := l.agent.awaitLasting(ctx); err != nil {
		return err
	}
	l.gather(func(b *rule.Batch) { b.Position = from })
	for _, job := range from.Jobs {
		group.Go(func() error { return l.tail(ctx, job) })
	}
	return l.read(ctx, from.Seq, true, func(e event.Event, payload any, match ...api.RuleMatch) {
		l.gather(func(b *rule.Batch) {
			b.Position.Seq = e.Seq
			b.Add(len(match), match...)
			p, started := payload.(*event.JobStarted)
			if started && l.Spec.On == "" && !slices.ContainsFunc(from.Jobs, func(j event.JobPosition) bool { return j.Job == p.Job }) {
				job := event.JobPosition{Session: e.Session, Job: p.Job}
				b.Reach(job, false)
				group.Go(func() error { return l.tail(ctx, job) })
			}
		})
	})
}

// tail gathers from one job until it ends. The runner does the waiting and the matching.
func (l *lookout) tail(ctx context.Context, job event.JobPosition) error {
	for {
		reply, err := api.ScanJob.Insist(ctx, l.agent.conn, api.ScanRequest{JobPosition: job, Match: l.Spec.Match, Wait: true})
		if err != nil {
			return err
		}
		job.Offset = reply.Offset
		l.gather(func(b *rule.Batch) {
			b.Add(reply.Matches, outputMatches(time.Now().UTC(), job, reply.Texts)...)
			b.Reach(job, reply.Ended)
		})
		if reply.Ended {
			return nil
		}
	}
}

func outputMatches(at time.Time, job event.JobPosition, texts []string) (found []api.RuleMatch) {
	for _, text := range texts {
		found = append(found, api.RuleMatch{Time: at, Session: job.Session, Job: job.Job, Text: text})
	}
	return found
}

func (l *lookout) gather(change func(*rule.Batch)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.batch.Count
	if change(&l.batch); before == 0 && l.batch.Count > 0 {
		l.found <- struct{}{}
	}
}

func (l *lookout) pending() bool { return len(l.found) > 0 }

// next waits for a match, and then for those that come with it.
func (l *lookout) next(ctx context.Context, debounce time.Duration) (rule.Batch, error) {
	select {
	case <-l.found:
	case <-ctx.Done():
	}
	if err := api.Sleep(ctx, debounce); err != nil {
		return rule.Batch{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.batch.Take(), nil
}

// try looks at the past. Of a job that has ended, the log has only the end of the output.
func (l *lookout) try(ctx context.Context) (api.RuleTrial, error) {
	trial := rule.Trial{Debounce: time.Duration(l.Spec.Debounce) * time.Second}
	err := l.read(ctx, 0, false, func(e event.Event, payload any, match ...api.RuleMatch) {
		trial.Add(len(match), match...)
		if p, ended := payload.(*event.JobFinished); ended && l.Spec.On == "" {
			count, texts := matches.Lines(l.Pattern, p.Body.Output, nil)
			trial.Add(count, outputMatches(e.Time, event.JobPosition{Session: e.Session, Job: p.Job}, texts)...)
		}
	})
	if err == nil && l.Spec.On == "" {
		err = l.scanRunning(ctx, 0, func(job event.JobPosition, reply api.ScanReply) {
			trial.Add(reply.Matches, outputMatches(time.Now().UTC(), job, reply.Texts)...)
		})
	}
	return trial.RuleTrial, err
}
