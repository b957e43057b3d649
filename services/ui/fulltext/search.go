package fulltext

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/eventlog"
)

const (
	defaultHits = 20
	// The log is asked for so many candidates at once. After so many that
	// turned out not to match, a search returns what it has, and where to go on.
	batchSize, maxMisses = 20, 2000
)

// Search returns the hits without their titles.
func (x *Index) Search(ctx context.Context, req api.FindRequest) (api.FindReply, error) {
	reply := api.FindReply{Hits: []api.FindHit{}}
	q, err := parse(req.Query)
	if err != nil {
		return reply, err
	}
	head, err := api.ReadHead.Insist(ctx, x.conn, api.None{})
	if err != nil {
		return reply, err
	}
	m, limit, below := &matcher{phrases: q.phrases()}, cmp.Or(req.Limit, defaultHits), cmp.Or(req.Next, math.MaxInt64)
	if req.Session != "" {
		m.phrases = append(m.phrases, phrase{{text: sessionWord(req.Session)}})
	}
	for n, budget := shardOf(min(head.Seq, below>>placeBits)), limit+maxMisses; n >= 0; n-- {
		ids, err := x.match(ctx, head, n, m)
		if err != nil {
			return reply, err
		}
		older, _ := slices.BinarySearch(ids, below)
		ids = ids[:older]
		slices.Reverse(ids)
		for batch := range slices.Chunk(ids, batchSize) {
			hits, err := x.confirm(ctx, q, batch)
			if err != nil {
				return reply, err
			}
			for _, id := range batch {
				if hit, found := hits[id]; found {
					reply.Hits = append(reply.Hits, hit)
				}
				if budget--; budget == 0 || len(reply.Hits) == limit {
					reply.Next = id
					return reply, nil
				}
			}
		}
	}
	return reply, nil
}

// confirm reads the candidates from the log, and returns those that match.
func (x *Index) confirm(ctx context.Context, q query, ids []int64) (map[int64]api.FindHit, error) {
	seqs := make([]int64, len(ids))
	for i, id := range ids {
		seqs[i] = id >> placeBits
	}
	records, err := eventlog.Pick(ctx, x.conn, seqs...)
	if err != nil {
		return nil, err
	}
	hits := map[int64]api.FindHit{}
	for _, p := range passages(records) {
		if !slices.Contains(ids, p.id) {
			continue
		}
		if before, match, after, found := q.snippet(p.text); found {
			hits[p.id] = api.FindHit{Session: p.session, Event: p.event, Role: p.role, Time: p.time, Before: before, Match: match, After: after}
		}
	}
	return hits, nil
}
