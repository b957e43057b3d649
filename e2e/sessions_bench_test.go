package e2e

import (
	"net/http"
	"net/url"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

// medianMS is the middle of so many timings of work.
func medianMS(times int, work func()) float64 {
	taken := make([]time.Duration, times)
	for i := range taken {
		began := time.Now()
		work()
		taken[i] = time.Since(began)
	}
	slices.Sort(taken)
	return taken[times/2].Seconds() * 1000
}

func reportOnly(b *testing.B, figure float64, unit string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(figure, unit)
}

// catchUp returns once the agent's index, the ledger and the session list have reached the end of the log.
func catchUp(s *stack) {
	for _, args := range [][]string{{"approvals"}, {"ledger"}, {"sessions"}} {
		s.must(s.command(args...).Run())
	}
}

// indexAll searches for what is nowhere, and so in every part of the index.
func indexAll(s *stack) {
	_, err := api.SearchSessions.Call(s.t.Context(), s.conn(), api.FindRequest{Query: "nowhere"})
	s.must(err)
}

// BenchmarkTargetRebuild starts with no projection, and waits for all of them.
func BenchmarkTargetRebuild(b *testing.B) {
	b.Run("stack", func(b *testing.B) {
		withLongLogs(b, func(b *testing.B, s *stack) {
			s.down()
			s.must(os.RemoveAll(s.home.Path("projections")))
			reportOnly(b, medianMS(1, func() {
				indexAll(s.up())
				catchUp(s)
			})/1000, "s")
		})
	})
}

// BenchmarkTargetStart times a command that starts the stack on demand, in turns with the same in an empty home.
func BenchmarkTargetStart(b *testing.B) {
	b.Run("cli", func(b *testing.B) {
		withLongLogs(b, func(b *testing.B, long *stack) {
			catchUp(long)
			long.down()
			start := func(s *stack) float64 {
				defer s.awaitGone()
				return medianMS(1, func() { s.must(s.command("jobs").Run()) })
			}
			empty, ratios := newStack(b), make([]float64, 21)
			for i := range ratios {
				ratios[i] = start(long) / start(empty)
			}
			slices.Sort(ratios)
			reportOnly(b, ratios[len(ratios)/2], "x-empty")
		})
	})
}

// byCommandAndHTTP reports the slowest of some questions about a long log, through each interface.
func byCommandAndHTTP(b *testing.B, prepare func(*stack), questions map[string][]string) {
	for _, way := range []string{"cli", "http"} {
		b.Run(way, func(b *testing.B) {
			withLongLogs(b, func(b *testing.B, s *stack) {
				prepare(s)
				var worst float64
				for path, args := range questions {
					ms := medianMS(5, func() {
						if way == "http" {
							status, _ := s.fetch(s.request("ui", "GET", path, nil))
							wantEqual(b, "status", status, http.StatusOK)
						} else if out, err := s.command(args...).Output(); len(out) == 0 { // a search that finds nothing exits with 1
							b.Fatal(err)
						}
					})
					if worst = max(worst, ms); testing.Verbose() {
						b.Logf("%v: %.1f ms", args, ms)
					}
				}
				reportOnly(b, worst, "ms")
			})
		})
	}
}

func BenchmarkTargetSessionList(b *testing.B) {
	byCommandAndHTTP(b, catchUp, map[string][]string{"/api/sessions": {"sessions", "list"}})
}

func BenchmarkTargetSearch(b *testing.B) {
	questions := map[string][]string{}
	for _, query := range []string{
		"1000", "100", "nowhere", "1000 nowhere", `"1000 1007 100e 100l 100s 100z 1016 101d 101k"`, // the commonest words
		"一丁", "一丁一丁一丁一丁", "一丁丂七丄丅丆万", "侀侁", // the commonest characters, and rare ones
	} {
		questions["/api/sessions/search?query="+url.QueryEscape(query)] = []string{"sessions", "search", "--json", query}
	}
	byCommandAndHTTP(b, func(s *stack) { indexAll(s); catchUp(s) }, questions)
}
