package shell

import (
	"bytes"
	"context"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/shared/api"
)

const (
	// scanLimit ends a wait whose caller may have gone.
	scanLimit = time.Minute
	// traceLimit is how long the lines that follow a match are awaited.
	traceLimit = 200 * time.Millisecond
)

// scan serves rules. It moves no session's cursor.
func (s *Shell) scan(ctx context.Context, req api.ScanRequest) (api.ScanReply, error) {
	c := s.jobs.find(api.Call{Session: req.Session}, req.Job)
	if c == nil {
		return api.ScanReply{Offset: req.Offset, Ended: true}, nil
	}
	sieveFor := c.sieves.of
	if !req.Wait && req.Offset >= 0 { // a trial leaves nothing behind
		sieveFor = newSieve
	}
	v, err := sieveFor(req.Match)
	if err != nil {
		return api.ScanReply{}, api.Errorf(api.Invalid, "%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, scanLimit)
	defer cancel()
	for {
		ended := closed(c.ended)
		size, grown := c.out.watch()
		v.sift(ctx, c, size, req.Wait)
		reply := v.since(req.Offset)
		if reply.Ended = ended; req.Offset < 0 {
			return api.ScanReply{Offset: reply.Offset}, nil
		} else if ended || !req.Wait || reply.Matches > 0 || ctx.Err() != nil {
			return reply, nil
		}
		select {
		case <-grown:
		case <-c.ended:
		case <-ctx.Done():
		}
	}
}

// watchedPatterns asks what rules look for in output. A flood cannot wait for them to ask in turn.
func (s *Shell) watchedPatterns() (patterns []string) {
	list, _ := api.ListRules.Call(context.Background(), s.conn, api.None{}) // with no agent, there are the patterns that it has asked about
	for _, r := range list.Rules {
		if list.Firing && r.On == "" && !r.Paused && r.Left > 0 {
			patterns = append(patterns, r.Match)
		}
	}
	return patterns
}

// awaitTrace returns the lines that come from an offset on within a moment.
func (c *command) awaitTrace(ctx context.Context, from int64) piece {
	ctx, cancel := context.WithTimeout(ctx, traceLimit)
	defer cancel()
	for size, grown := c.out.watch(); size-from < overlap && ctx.Err() == nil; size, grown = c.out.watch() {
		select {
		case <-grown:
		case <-ctx.Done():
		}
	}
	return c.out.lines(from, closed(c.ended))
}

// lines is read for whole lines. An unfinished one is given only if it is the last, or too long to wait for.
func (o *output) lines(from int64, ended bool) piece {
	size, _ := o.watch()
	p := o.read(from, readSize)
	whole := bytes.LastIndexByte(p.text, '\n') + 1
	if whole > 0 || !ended && size-p.to < utf8.UTFMax && size-p.from <= readSize {
		p.text, p.to = p.text[:whole], p.from+int64(whole)
	}
	return p
}
