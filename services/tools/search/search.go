// Package search asks keyless search engines in turn, and tells their answers from their refusals.
package search

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/muyu-harness/muyu/services/tools/recent"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// Searcher is shared by all sessions, so each engine has one queue, one cache and one rest.
type Searcher struct {
	sources   map[string]*source
	order     []string
	client    *http.Client
	userAgent string
	spacing   time.Duration // between two requests to one engine
	chart     chart
	cache     recent.Cache[[2]string, reply] // by engine and query
}

// New makes a Searcher that remembers the engines' health in a file, which may be deleted at any time.
func New(cfg config.Web, healthFile string, log *slog.Logger) (*Searcher, error) {
	s := &Searcher{
		sources: map[string]*source{}, order: cfg.EngineOrder(), client: newClient(), userAgent: cfg.UserAgent,
		spacing: time.Second, chart: chart{path: healthFile, log: log},
		cache: recent.Cache[[2]string, reply]{Size: 64, Life: 5 * time.Minute},
	}
	engines := map[string]engine{
		config.DuckDuckGo: duckDuckGo{}, config.DuckDuckGoLite: duckDuckGo{},
		config.Bing: bing{}, config.Mojeek: mojeek{}, config.SearXNG: searXNG{},
	}
	for _, name := range append(cfg.EngineOrder(), config.Bing) {
		endpoint, err := url.Parse(cfg.Endpoints()[name])
		if err != nil {
			return nil, fmt.Errorf("web.%s_url is not a URL", name)
		}
		s.sources[name] = &source{engine: engines[name], name: name, endpoint: endpoint, turn: make(chan struct{}, 1)}
	}
	return s, nil
}

// Answer is the `data` of a search.
type Answer struct {
	Query string `json:"query"`
	// Kind is that of the engine's page. If no engine answered, it is the
	// failure that they share, or else "search_failed".
	Kind     Kind      `json:"kind"`
	Engine   string    `json:"engine,omitempty"`
	Results  []Result  `json:"results"`
	Cached   bool      `json:"cached,omitempty"`
	Attempts []Attempt `json:"attempts"`
}

// Attempt is what came of one engine.
type Attempt struct {
	Engine  string `json:"engine"`
	Kind    Kind   `json:"kind"`
	Detail  string `json:"detail,omitempty"`
	Skipped bool   `json:"skipped,omitempty"` // it rests, and Kind is its last failure
	RestS   int    `json:"rest_s,omitempty"`  // how long it rests from now
}

// search asks the named engines until one gives an answer that can be believed.
func (s *Searcher) search(ctx context.Context, names []string, query string) Answer {
	a, start := Answer{Query: query, Results: []Result{}}, time.Now()
	for _, name := range names {
		attempt := s.consult(ctx, &a, s.sources[name], health.resting)
		a.Attempts = append(a.Attempts, attempt)
		// Bing claims to have no results for ordinary queries too.
		if attempt.Kind == Results || attempt.Kind == Empty && name != config.Bing || ctx.Err() != nil {
			return a
		}
	}
	// With nothing to show, engines that rest after a fault are worth the wait:
	// the network may be back. One that blocked us is left alone.
	for i, name := range names {
		if a.Kind == "" && a.Attempts[i].Skipped && ctx.Err() == nil {
			a.Attempts[i] = s.consult(ctx, &a, s.sources[name], func(h health) bool {
				return h.resting() && (h.Fault == Blocked || h.Asked.After(start))
			})
		}
	}
	if a.Kind == "" {
		a.Kind = sharedFailure(a.Attempts)
	}
	return a
}

func sharedFailure(attempts []Attempt) Kind {
	for _, attempt := range attempts {
		if attempt.Kind != attempts[0].Kind {
			return "search_failed"
		}
	}
	return attempts[0].Kind
}

// consult gets an engine's reply, from the cache if it can, and improves the answer with it.
func (s *Searcher) consult(ctx context.Context, a *Answer, src *source, skip func(health) bool) Attempt {
	select {
	case src.turn <- struct{}{}:
		defer func() { <-src.turn }()
	case <-ctx.Done():
		return Attempt{Engine: src.name, Kind: Unreachable}
	}
	h := s.chart.get(src.key())
	r, cached := s.cache.Get([2]string{src.name, a.Query})
	if !cached {
		if skip(h) {
			return Attempt{Engine: src.name, Kind: h.Fault, Skipped: true, RestS: restSeconds(h)}
		}
		r, h = s.ask(ctx, src, h, a.Query)
	}
	if !r.kind.answers() {
		return Attempt{Engine: src.name, Kind: r.kind, Detail: r.detail, RestS: restSeconds(h)}
	}
	if r.kind != Empty || a.Kind == "" {
		a.Kind, a.Engine, a.Results, a.Cached = r.kind, src.name, append([]Result{}, r.results...), cached
	}
	return Attempt{Engine: src.name, Kind: r.kind}
}

// ask sends one request when the engine is due for it, and records how it went.
func (s *Searcher) ask(ctx context.Context, src *source, h health, query string) (reply, health) {
	_ = api.Sleep(ctx, min(s.spacing, s.spacing-time.Since(h.Asked))) // if ctx ends, so does the request
	x := src.send(ctx, s.client, s.userAgent, query)
	switch now := time.Now(); {
	case x.kind.answers():
		h = health{Asked: now}
		s.cache.Put([2]string{src.name, query}, x.reply)
	case x.kind == Blocked:
		h = health{Asked: now, Fault: Blocked, Until: now.Add(x.rest)}
	case ctx.Err() != nil: // no fault of the engine's
		return x.reply, h
	default:
		h = h.failed(x.kind)
	}
	s.chart.set(src.key(), h)
	// A network that drops DuckDuckGo's packets drops those of its lite page too.
	if lite := s.sources[config.DuckDuckGoLite]; x.timedOut && src.name == config.DuckDuckGo && s.chart.get(lite.key()).Fault != Blocked {
		s.chart.set(lite.key(), h)
	}
	return x.reply, h
}

func restSeconds(h health) int { return max(0, int(time.Until(h.Until).Round(time.Second).Seconds())) }
