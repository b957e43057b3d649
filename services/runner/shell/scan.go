package shell

import (
	"bytes"
	"context"
	"regexp"
	"time"
	"unicode/utf8"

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
	if err != nil {
		return api.ScanReply{}, api.Errorf(api.Invalid, "%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, scanLimit)
	defer cancel()
	reply := api.ScanReply{Offset: req.Offset}
	for ctx.Err() == nil {
		ended := closed(c.ended)
		_, grown := c.out.watch()
		p := c.out.lines(reply.Offset, ended)
		count, texts := matches.Lines(pattern, plain(p.text), reply.Texts)
		if count > 0 && req.Wait {
			ended = await(ctx, c.ended, traceLimit)
			if rest := c.out.lines(p.to, ended); rest.from == p.to {
				p.text, p.to = append(p.text, rest.text...), rest.to
				count, texts = matches.Lines(pattern, plain(p.text), nil)
			}
		}
		reply.Texts = texts
		reply.Matches, reply.Offset, reply.Ended = reply.Matches+count, p.to, ended && len(p.text) == 0
		switch {
		case reply.Ended, req.Wait && count > 0, !req.Wait && len(p.text) == 0:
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
