package shell

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/services/runner/linematch"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/matches"
)

const (
	// scanLimit ends a wait whose caller may have gone.
	scanLimit = time.Minute
	// traceLimit is how long the lines that follow a match are awaited.
	traceLimit = 200 * time.Millisecond
)

// scan serves rules. It reads the kept output, which unlike the live stream does not skip, and moves no session's cursor.
func (s *Shell) scan(ctx context.Context, req api.ScanRequest) (api.ScanReply, error) {
	c := s.jobs.find(api.Call{Session: req.Session}, req.Job)
	if c == nil {
		return api.ScanReply{Offset: req.Offset, Ended: true}, nil
	}
	if size, _ := c.out.watch(); req.Offset < 0 {
		return api.ScanReply{Offset: size}, nil
	}
	pattern, err := regexp.Compile(req.Match)
	quick, quickErr := linematch.Compile(req.Match)
	if err = cmp.Or(err, quickErr); err != nil {
		return api.ScanReply{}, api.Errorf(api.Invalid, "%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, scanLimit)
	defer cancel()
	reply, matcher := api.ScanReply{Offset: req.Offset}, quick.Matcher()
	for ctx.Err() == nil {
		ended := closed(c.ended)
		_, grown := c.out.watch()
		p := c.out.lines(reply.Offset, ended)
		reply.Offset, reply.Ended = p.to, ended && len(p.text) == 0
		text := plain(p.text)
		for first := range matcher.Lines([]byte(text)) { // it passes over what does not match fast enough for a flood
			if text = text[first.Offset:]; req.Wait {
				trace := c.awaitTrace(ctx, p.to)
				text, reply.Offset = withLine(text, plain(trace.text)), trace.to
			}
			var count int
			count, reply.Texts = matches.Lines(pattern, text, reply.Texts)
			reply.Matches += count
			break
		}
		switch {
		case reply.Ended, req.Wait && reply.Matches > 0, !req.Wait && len(p.text) == 0:
			return reply, nil
		case len(p.text) == 0:
			select {
			case <-grown:
			case <-c.ended:
			case <-ctx.Done():
			}
		}
	}
	return reply, nil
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
	if whole > 0 || !ended && size-p.to < utf8.UTFMax {
		p.text, p.to = p.text[:whole], p.from+int64(whole)
	}
	return p
}
