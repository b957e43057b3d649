package shell

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/muyu-harness/muyu/services/runner/linematch"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/matches"
)

// A sieve remembers so many findings, and the texts of the last few.
const findingsKept, textsKept = 10_000, 100

// sieve holds what one pattern has matched in a command's output, which outlasts that output.
type sieve struct {
	pattern *regexp.Regexp
	offset  atomic.Int64 // how far it has read; it changes under mu

	mu    sync.Mutex
	quick *linematch.Matcher
	found []finding
}

// finding is the matches in one piece of output, which ends at an offset.
type finding struct {
	to    int64
	count int
	texts []string
}

func newSieve(match string) (*sieve, error) {
	pattern, err := regexp.Compile(match)
	quick, quickErr := linematch.Compile(match)
	if err = cmp.Or(err, quickErr); err != nil {
		return nil, err
	}
	return &sieve{pattern: pattern, quick: quick.Matcher()}, nil
}

// sift reads the whole lines up to an offset. If patient, it waits for those that follow a match.
func (v *sieve) sift(ctx context.Context, c *command, upTo int64, patient bool) {
	for more := true; more && v.offset.Load() < upTo; {
		more = v.siftPiece(ctx, c, patient)
	}
}

func (v *sieve) siftPiece(ctx context.Context, c *command, patient bool) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	from := v.offset.Load()
	p := c.out.lines(from, closed(c.ended))
	text := plain(p.text)
	for first := range v.quick.Lines(context.WithoutCancel(ctx), []byte(text)) { // it passes over what does not match fast enough for a flood
		if text = text[first.Offset:]; patient {
			trace := c.awaitTrace(ctx, p.to)
			text, p.to = withLine(text, plain(trace.text)), trace.to
		}
		count, texts := matches.Lines(v.pattern, text, nil)
		v.found = append(v.found[max(0, len(v.found)+1-findingsKept):], finding{p.to, count, texts})
		if old := len(v.found) - 1 - textsKept; old >= 0 {
			v.found[old].texts = nil
		}
		break
	}
	v.offset.Store(p.to)
	return p.to > from
}

// since sums up the findings after an offset that it has given before.
func (v *sieve) since(offset int64) api.ScanReply {
	v.mu.Lock()
	defer v.mu.Unlock()
	reply := api.ScanReply{Offset: v.offset.Load()}
	first, _ := slices.BinarySearchFunc(v.found, offset+1, func(f finding, at int64) int { return cmp.Compare(f.to, at) })
	for _, f := range v.found[first:] {
		reply.Matches += f.count
		reply.Texts = append(reply.Texts, f.texts[:min(len(f.texts), matches.Kept-len(reply.Texts))]...)
	}
	return reply
}

// sieves are a command's, one for each pattern that a rule watches it with.
type sieves struct {
	flooded sync.Once
	mu      sync.Mutex
	byMatch map[string]*sieve
}

func (all *sieves) of(match string) (v *sieve, err error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if v = all.byMatch[match]; v != nil {
		return v, nil
	}
	if all.byMatch == nil {
		all.byMatch = map[string]*sieve{}
	}
	if v, err = newSieve(match); err == nil {
		all.byMatch[match] = v
	}
	return v, err
}

// siftDoomed has every sieve read what the next fill could push out of memory.
func (c *command) siftDoomed(watched func() []string) {
	doomed := c.streamed + readSize - keptTail // only the caller changes streamed
	if doomed <= keptHead {
		return
	}
	c.sieves.flooded.Do(func() {
		for _, match := range watched() {
			_, _ = c.sieves.of(match) // the agent has checked it
		}
	})
	c.sieves.mu.Lock()
	all := slices.Collect(maps.Values(c.sieves.byMatch))
	c.sieves.mu.Unlock()
	for _, v := range all {
		v.sift(context.Background(), c, doomed, false)
	}
}
