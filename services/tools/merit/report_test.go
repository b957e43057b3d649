package merit

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// twoDays ends on 2026-03-03.
func twoDays() *book {
	b, ok := newBook(time.UTC), call("read", event.OK)
	exit := func(status int) any {
		return &event.ToolFinished{Tool: "shell", Outcome: event.Failed, Code: "exit", Exit: &status}
	}
	b.add("s1", started("p"), &event.ModelReplied{Model: "fast"}, ok, ok, exit(1))
	b.now = b.now.AddDate(0, 0, 1)
	b.add("s1", &event.ModelReplied{Model: "wise"}, ok, exit(1), exit(127), call("web_fetch", event.Denied))
	b.add("s2", started("q"), &event.ModelReplied{Model: "fast"}, ok, call("edit", event.Failed))
	b.add("", &event.FishStruck{Category: event.StrikeManual, Times: 5})
	return b
}

func TestRows(t *testing.T) {
	b := twoDays()
	for req, want := range map[api.LedgerRequest]string{
		{}:                                    "2026-03-03=7 2026-03-02=2",
		{Limit: 1}:                            "2026-03-03=7",
		{By: api.ByProject}:                   "p/src/p=3 q/src/q=1 =5",
		{By: api.ByModel}:                     "fast=3 wise=1 =5",
		{By: api.BySession, Since: "Today"}:   "s1/src/p=1 s2/src/q=1 =5",
		{By: api.ByTool}:                      "read=4 shell=0 edit=0 web_fetch=0",
		{By: api.ByTool, Until: "yesterday"}:  "read=2 shell=0",
		{Since: "1d"}:                         "2026-03-03=7",
		{Since: "2d", Until: " 2026/3/2"}:     "2026-03-02=2",
		{Since: "2026-03-04", By: api.ByTool}: "",
	} {
		same(t, column(b.report(t, req).Rows), want)
	}
}

func TestARangeLeavesTodayAndTheTotalAlone(t *testing.T) {
	r := twoDays().report(t, api.LedgerRequest{Until: "2026-03-02"})
	same(t, []int64{r.Merit, r.Calls, r.Tribulations, r.Today.Merit, r.Total.Merit}, []int64{2, 3, 1, 7, 9})
}

func TestFailuresGoFromTheCommonest(t *testing.T) {
	same(t, twoDays().report(t, api.LedgerRequest{}).Failures, []api.FailureCount{
		{Tool: "shell", Code: "exit", Exit: 1, Count: 2}, {Tool: "edit", Code: "failed", Count: 1}, {Tool: "shell", Code: "exit", Exit: 127, Count: 1},
	})
}

func TestABadRangeNamesItsField(t *testing.T) {
	for req, want := range map[api.LedgerRequest]string{
		{Since: "2026-02-30"}: `"since" must be a day`, {Until: "03/02/2026"}: `"until" must be a day`, {Since: "0d"}: `"since"`,
		{Since: "today", Until: "yesterday"}: `"since" (2026-03-03) is after "until" (2026-03-02)`,
	} {
		b := twoDays()
		if _, err := b.Report(req, b.now); !api.Is(err, api.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %s", req, err, want)
		}
	}
}

func TestPercentilesCountOnlyCallsThatRanToTheEnd(t *testing.T) {
	b := newBook(time.UTC)
	for ms := 1.0; ms <= 100; ms++ {
		b.now = b.now.Add(time.Hour)
		b.add("s", &event.ToolFinished{Tool: "a", Outcome: event.OK, MS: ms}, call("a", event.Denied), call("b", event.Denied))
	}
	tools := b.report(t, api.LedgerRequest{}).Tools
	same(t, []*float64{tools[0].P50MS, tools[0].P95MS, tools[1].P50MS}, []*float64{new(50.0), new(95.0), nil})
}

func TestPercentilesAreRightToThreeDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		micros := rapid.SliceOfN(rapid.Int64Range(0, longestMicros), 1, 60).Draw(t, "micros")
		var kept durations
		for _, n := range micros {
			kept = kept.with(n)
		}
		slices.Sort(micros)
		p50, p95 := percentiles([]durations{kept})
		for percent, got := range map[int]float64{50: *p50, 95: *p95} {
			if want := float64(micros[(len(micros)*percent+99)/100-1]) / 1000; math.Abs(got-want) > want*0.005 {
				t.Fatalf("p%d is %v, want %v", percent, got, want)
			}
		}
	})
}

// aYear is the ledger of a log of about 1,000,000 events.
func aYear() *book {
	b, random := newBook(time.UTC), rand.New(rand.NewPCG(1, 2))
	for s := range 3300 {
		session := fmt.Sprint("session-", s)
		b.now = b.now.Add(160 * time.Minute)
		b.add(session, started(fmt.Sprint("project-", s%20)))
		for range 100 {
			b.add(session, &event.ModelReplied{Model: "m", Usage: event.Usage{Prompt: 9000, Cached: 8000}, CostUSD: 0.001},
				&event.ToolFinished{Tool: fmt.Sprint("tool-", random.IntN(16)), Outcome: event.OK, Exit: new(random.IntN(11) / 10), MS: random.ExpFloat64() * 300})
		}
	}
	return b
}

func BenchmarkLedger(b *testing.B) {
	year := aYear()
	for _, by := range []api.Grouping{api.ByDay, api.BySession} {
		b.Run("report by "+string(by), func(b *testing.B) {
			for b.Loop() {
				event.JSON(year.report(b, api.LedgerRequest{By: by}))
			}
		})
	}
	b.Run("load", func(b *testing.B) {
		saved := event.JSON(year.Ledger)
		for b.Loop() {
			if err := json.Unmarshal(saved, New(time.UTC)); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(len(saved))/1e6, "MB")
	})
	b.Run("apply", func(b *testing.B) {
		ok := call("tool-1", event.OK)
		for b.Loop() {
			year.add("session-1", ok)
		}
	})
}
