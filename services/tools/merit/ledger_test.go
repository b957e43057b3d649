package merit

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // Windows has no zone files

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// book is a ledger with a clock, and the news so far.
type book struct {
	*Ledger
	now  time.Time
	news []string
}

func newBook(zone *time.Location) *book {
	return &book{Ledger: New(zone), now: time.Date(2026, 3, 2, 12, 0, 0, 0, zone)}
}

func (b *book) add(session string, payloads ...any) {
	for _, payload := range payloads {
		news := b.Apply(event.Event{Session: session, Time: b.now.UTC()}, payload)
		for _, a := range news.Earned {
			b.news = append(b.news, a.ID)
		}
		if news.Night != nil {
			b.news = append(b.news, news.Night.Night)
		}
	}
}

func (b *book) report(t rapid.TB, req api.LedgerRequest) api.LedgerReport {
	t.Helper()
	report, err := b.Report(req, b.now)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func call(tool string, outcome event.Outcome) *event.ToolFinished {
	return &event.ToolFinished{Tool: tool, Outcome: outcome}
}

func started(project string) *event.SessionStarted {
	s := &event.SessionStarted{Project: project}
	s.Body.Cwd = "/src/" + project
	return s
}

func same[T any](t rapid.TB, got, want T) {
	t.Helper()
	if g, w := event.JSON(got), event.JSON(want); string(g) != string(w) {
		t.Errorf("got  %s\nwant %s", g, w)
	}
}

func TestWhatEachEventEarns(t *testing.T) {
	done := &event.TodoUpdated{Total: 2, Done: 2}
	for name, c := range map[string]struct {
		events []any
		want   api.Figures
	}{
		"success":       {[]any{&event.ToolFinished{Outcome: event.OK, Exit: new(0), MS: 1.5}}, api.Figures{Merit: 1, Calls: 1, ToolMS: 1.5}},
		"failure":       {[]any{call("edit", event.Failed)}, api.Figures{Calls: 1, Tribulations: 1, FailureRate: 1}},
		"non-zero exit": {[]any{&event.ToolFinished{Outcome: event.OK, Exit: new(2)}}, api.Figures{Calls: 1, Tribulations: 1, FailureRate: 1}},
		"counted apart": {
			[]any{call("a", event.Denied), &event.ToolFinished{Outcome: event.Cancelled, Exit: new(137)}, call("a", event.Unknown)},
			api.Figures{Denied: 1, Cancelled: 1, Unknown: 1},
		},
		"deliberate strikes": {
			[]any{&event.FishStruck{Category: event.StrikeManual, Times: 2}, &event.FishStruck{Category: event.StrikeAgent, Times: 9}},
			api.Figures{Merit: 11, Strikes: 11},
		},
		"automatic strike": {[]any{&event.FishStruck{Category: event.StrikeToolOK, Times: 5, Sounds: 5}}, api.Figures{}},
		"turn":             {[]any{&event.TurnFinished{}}, api.Figures{Turns: 1}},
		"cast":             {[]any{&event.OracleCast{Tosses: []int{7, 6, 8, 8, 9, 8}}}, api.Figures{Merit: 1, Casts: 1}},
		"impossible casts": {[]any{&event.OracleCast{}, &event.OracleCast{Tosses: []int{1, 2, 3, 4, 5, 6}}}, api.Figures{}},
		"todos done again": {[]any{done, done}, api.Figures{Merit: 3, Finales: 1}},
		"two todo lists":   {[]any{done, &event.TodoUpdated{Total: 3, Done: 2}, done}, api.Figures{Merit: 6, Finales: 2}},
		"no todos":         {[]any{&event.TodoUpdated{}}, api.Figures{}},
		"requests": {
			[]any{
				&event.ModelReplied{Usage: event.Usage{Prompt: 60, Cached: 50, Completion: 7, Reasoning: 2}, CostUSD: 0.1, MS: 900},
				&event.ModelReplied{Usage: event.Usage{Prompt: 30, Cached: 30}, CostUSD: 0.2},
				&event.ModelFailed{CostUSD: 0.4},
				&event.ModelFailed{Usage: event.Usage{Prompt: 10}}, &event.ModelFailed{},
			},
			api.Figures{
				Replies: 2, FailedRequests: 3, PromptTokens: 100, CachedTokens: 80, CacheRate: 0.8,
				CompletionTokens: 7, ReasoningTokens: 2, CostUSD: 0.7, Unpriced: 1, ModelMS: 900,
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBook(time.UTC)
			b.add("s", c.events...)
			same(t, b.Summary(b.now).Figures, c.want)
			same(t, b.Summary(b.now).Today, c.want)
		})
	}
}

func TestOnlyAFailureEndsACombo(t *testing.T) {
	b, ok := newBook(time.UTC), call("read", event.OK)
	b.add("s", ok, ok, call("a", event.Denied), call("a", event.Cancelled), ok, call("a", event.Failed), ok)
	s := b.Summary(b.now)
	same(t, []int64{s.Combo, s.BestCombo, s.Merit}, []int64{1, 3, 4})
}

func TestDaysAndNightsFollowTheZone(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	b := newBook(zone)
	for _, at := range []string{
		"2026-03-07T22:59:59-05:00", "2026-03-07T23:00:00-05:00", "2026-03-08T04:59:59-04:00", // the clocks went forward
		"2026-03-08T23:59:59-04:00", "2026-03-09T00:00:00-04:00", "2026-03-10T05:00:00-04:00", "2026-03-11T04:59:59-04:00",
	} {
		if b.now, err = time.Parse(time.RFC3339, at); err != nil {
			t.Fatal(err)
		}
		b.add("s", call("read", event.OK))
	}
	same(t, b.news, []string{"first-knock", "night-bell", "2026-03-07", "2026-03-08", "2026-03-10"})
	same(t, column(b.report(t, api.LedgerRequest{}).Rows), "2026-03-11=1 2026-03-10=1 2026-03-09=1 2026-03-08=2 2026-03-07=2")
	same(t, []int64{b.Summary(b.now.AddDate(0, 0, 1)).Streak, b.Summary(b.now.AddDate(0, 0, 2)).Streak}, []int64{5, 0})
	if Version(zone) == Version(time.FixedZone("", -5*60*60)) {
		t.Error("a ledger saved in one zone would be used in another")
	}
}

func TestTheNightGuardCanBeTurnedOff(t *testing.T) {
	b := newBook(time.UTC)
	b.now = b.now.Add(11 * time.Hour)
	b.add("s", &event.FishConfigured{NightGuard: new(false)}, &event.ModelReplied{})
	same(t, b.news, []string{"night-bell"})
	b.add("s", &event.FishConfigured{NightGuard: new(true)}, &event.ModelReplied{}, &event.LedgerCleared{}, &event.ModelReplied{})
	same(t, b.news, []string{"night-bell", "2026-03-02", "night-bell"})
}

func TestEachAchievementIsEarnedOnceAtItsGoal(t *testing.T) {
	ok, failed := call("read", event.OK), call("read", event.Failed)
	repeat := func(payload any) func(*book, int) { return func(b *book, _ int) { b.add("s", payload) } }
	cases := map[string]struct {
		steps int
		step  func(b *book, i int)
	}{
		"first-knock": {1, repeat(ok)}, "beads": {108, repeat(ok)}, "boundless": {10_000, repeat(ok)},
		"one-breath": {50, repeat(ok)}, "ordeals": {81, repeat(failed)},
		"all-done":   {1, repeat(&event.TodoUpdated{Total: 1, Done: 1})},
		"thrift":     {4, repeat(&event.ModelReplied{Usage: event.Usage{Cached: 250_000}})},
		"comeback":   {3, func(b *book, i int) { b.add("s", append(slices.Repeat([]any{failed}, i+1), ok)...) }},
		"many-hands": {6, func(b *book, i int) { b.add("s", call(strconv.Itoa(i), event.OK)) }},
		"retreat":    {7, func(b *book, _ int) { b.now = b.now.AddDate(0, 0, 1); b.add("s", ok, ok) }},
		"night-bell": {11, func(b *book, _ int) { b.now = b.now.Add(time.Hour); b.add("s", ok) }},
		"well-read": {16, func(b *book, i int) {
			cast := &event.OracleCast{Tosses: []int{7 + i&1, 7 + i>>1&1, 7 + i>>2&1, 7 + i>>3&1, 7 + i>>4&1, 9}}
			b.add("s", cast, cast)
		}},
	}
	for _, a := range achievements {
		b, c := newBook(time.UTC), cases[a.id]
		var earnedAt []int
		for i := range c.steps + 1 {
			b.news = nil
			if c.step(b, i); slices.Contains(b.news, a.id) {
				earnedAt = append(earnedAt, i+1)
			}
		}
		if !slices.Equal(earnedAt, []int{c.steps}) {
			t.Errorf("%s was earned at steps %v, want %d", a.id, earnedAt, c.steps)
		}
	}
}

func TestClearingKeepsSettingsAndSessions(t *testing.T) {
	b := newBook(time.UTC)
	b.add("s", started("p"), &event.ModelReplied{Model: "m"}, call("a", event.OK), &event.OracleCast{Tosses: []int{7, 7, 7, 7, 7, 7}})
	b.add("", &event.FishConfigured{Volume: new(0.0)}, &event.FishConfigured{Volume: new(7.0)}, &event.LedgerCleared{})
	same(t, b.report(t, api.LedgerRequest{}), newBook(time.UTC).report(t, api.LedgerRequest{}))
	same(t, len(b.LastCasts(10)), 0)
	same(t, b.Settings.Volume, 0)
	b.add("s", call("a", event.OK))
	same(t, column(b.report(t, api.LedgerRequest{By: api.ByProject}).Rows), "p/src/p=1")
	same(t, column(b.report(t, api.LedgerRequest{By: api.ByModel}).Rows), "m=1")
}

func TestADeletedSessionLeavesItsFiguresAndNoWords(t *testing.T) {
	b, cast := newBook(time.UTC), &event.OracleCast{Tosses: []int{7, 7, 7, 7, 7, 7}}
	cast.Body.Question = "secret"
	b.add("s", started("p"), cast)
	b.add("t", started("p"), call("read", event.OK), &event.SessionDeleted{})
	same(t, column(b.report(t, api.LedgerRequest{By: api.ByProject}).Rows), "p/src/p=2")
	same(t, b.LastCasts(1)[0].Question, "secret")
	b.add("s", &event.SessionDeleted{})
	same(t, column(b.report(t, api.LedgerRequest{By: api.ByProject}).Rows), "p=2")
	if saved := string(event.JSON(b.Ledger)); strings.Contains(saved, "secret") || strings.Contains(saved, "/src") {
		t.Errorf("the saved ledger is %s", saved)
	}
	b.add("s", started("p"))
	b.add("u", started("p"), &event.SessionDeleted{})
	same(t, column(b.report(t, api.LedgerRequest{By: api.ByProject}).Rows), "p/src/p=2")
}

func TestTheLatestCastsAreKept(t *testing.T) {
	b := newBook(time.UTC)
	for i := range KeptCasts + 5 {
		cast := &event.OracleCast{Tosses: []int{7, 7, 7, 7, 7, 7}}
		cast.Body.Question = strconv.Itoa(i)
		b.add("", cast)
	}
	kept := b.LastCasts(1000)
	same(t, []any{len(kept), kept[0].Question, kept[99].Question, b.LastCasts(2)[1].Question}, []any{100, "104", "5", "103"})
}

// column writes each row's merit.
func column(rows []api.LedgerRow) string {
	var cells []string
	for _, row := range rows {
		cells = append(cells, fmt.Sprintf("%s%s=%d", row.Key, row.Folder, row.Merit))
	}
	return strings.Join(cells, " ")
}

func anyPayload() *rapid.Generator[any] {
	name, small := rapid.SampledFrom([]string{"a", "b", "c"}), rapid.IntRange(0, 3)
	return rapid.Custom(func(t *rapid.T) any {
		cast := &event.OracleCast{Tosses: rapid.SliceOfN(rapid.IntRange(6, 9), 6, 6).Draw(t, "tosses")}
		cast.Body.Question = name.Draw(t, "question")
		finished := &event.ToolFinished{
			Tool: name.Draw(t, "tool"), Outcome: event.Outcome(rapid.SampledFrom(event.OK.Values()).Draw(t, "outcome")),
			Exit: new(small.Draw(t, "exit")), MS: rapid.Float64Range(-1, math.MaxFloat64).Draw(t, "ms"),
		}
		return rapid.SampledFrom([]any{
			finished, finished, finished, cast, started(name.Draw(t, "project")), &event.TurnFinished{},
			&event.ModelReplied{Model: name.Draw(t, "model"), Usage: event.Usage{Prompt: 9}, CostUSD: rapid.Float64Range(0, 1).Draw(t, "cost")},
			&event.TodoUpdated{Total: 1, Done: small.Draw(t, "done")}, &event.FishStruck{Category: event.StrikeManual, Times: 2},
			&event.FishConfigured{NightGuard: new(rapid.Bool().Draw(t, "guard"))}, &event.LedgerCleared{},
		}).Draw(t, "payload")
	})
}

func TestASavedLedgerGoesOnLikeAReplay(t *testing.T) {
	zone := time.FixedZone("", 5*60*60+45*60)
	rapid.Check(t, func(t *rapid.T) {
		replayed, resumed := newBook(zone), newBook(zone)
		for _, payload := range rapid.SliceOfN(anyPayload(), 10, 40).Draw(t, "events") {
			session, pause := rapid.SampledFrom([]string{"", "s", "t"}).Draw(t, "session"), rapid.IntRange(0, 9).Draw(t, "hours")
			for _, b := range []*book{replayed, resumed} {
				b.now = b.now.Add(time.Duration(pause) * time.Hour)
				b.add(session, payload)
			}
			saved := event.JSON(resumed.Ledger)
			resumed.Ledger = New(zone)
			if err := json.Unmarshal(saved, resumed.Ledger); err != nil {
				t.Fatal(err)
			}
		}
		same(t, resumed.news, replayed.news)
		same(t, resumed.LastCasts(3), replayed.LastCasts(3))
		for _, by := range api.ByDay.Values() {
			req := api.LedgerRequest{By: api.Grouping(by)}
			report := replayed.report(t, req)
			same(t, resumed.report(t, req), report)
			var calls, merit int64
			for _, row := range report.Rows {
				calls, merit = calls+row.Calls, merit+row.Merit
			}
			if calls != report.Total.Calls || req.By != api.ByTool && merit != report.Total.Merit {
				t.Fatalf("the rows by %s add up to %d calls and %d merit, not to %+v", by, calls, merit, report.Total)
			}
		}
	})
}
