package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// fishRoute asks one of the fish's routes, and wants it to succeed.
func fishRoute[Reply any](s *stack, method, path string, body any) (reply Reply) {
	s.t.Helper()
	status, text := s.fetch(s.request("ui", method, api.FishRoutes+path, body))
	if status != http.StatusOK {
		s.t.Fatalf("%s %s: %d %s", method, path, status, text)
	}
	s.must(json.Unmarshal([]byte(text), &reply))
	return reply
}

// hearFish opens the fish's stream. The function that it returns gives the next event, as "name data".
func hearFish(s *stack) func() string {
	s.t.Helper()
	response, err := http.DefaultTransport.RoundTrip(s.request("ui", http.MethodGet, api.FishRoutes+"/stream", nil))
	s.must(err)
	s.t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() (name string) {
		s.t.Helper()
		for lines.Scan() {
			if field, value, _ := strings.Cut(lines.Text(), ": "); field == "event" {
				name = value
			} else if field == "data" {
				return name + " " + value
			}
		}
		s.t.Fatalf("the stream ended: %v", lines.Err())
		return ""
	}
}

// appendAt stores events as if they had happened at a given time, once the fish is listening.
func appendAt(s *stack, at time.Time, payloads ...any) {
	s.t.Helper()
	do(s, api.ReadFishSettings, api.None{})
	var req api.AppendRequest
	for _, payload := range payloads {
		e := event.New(event.NewID(), "", payload)
		e.Time = at
		req.Events = append(req.Events, e)
	}
	do(s, api.AppendEvents, req)
}

func finishedCall(outcome event.Outcome) event.ToolFinished {
	return event.ToolFinished{Call: event.NewID(), Tool: "shell", Outcome: outcome, MS: 12}
}

func (s *stack) ledger(args ...string) (report api.LedgerReport) {
	s.t.Helper()
	s.must(json.Unmarshal([]byte(s.ok(append([]string{"ledger", "--json"}, args...)...)), &report))
	return report
}

func TestLedgerCountsATurnAndSurvivesAReplay(t *testing.T) {
	s := newStack(t)
	s.model.play(runs("echo hi", "exit 3"), calls("muyu_strike", object{"times": 4}), calls("muyu_oracle", object{}), says("done"))
	s.ok("run", "--mode", "full", "work")
	report := s.ledger("--by", "model")
	wantEqual(t, "merit, calls, tribulations, turns", fmt.Sprint(report.Merit, report.Calls, report.Tribulations, report.Turns), "8 4 1 1")
	wantEqual(t, "failure", report.Failures[0], api.FailureCount{Tool: "shell", Code: "exit", Exit: 3, Count: 1})
	wantEqual(t, "the model's row", report.Rows[0], api.LedgerRow{Key: "stand-in", Figures: report.Total})
	var prompt int64
	for _, reply := range all[event.ModelReplied](s) {
		prompt += int64(reply.Usage.Prompt)
	}
	wantEqual(t, "tokens", report.PromptTokens, prompt)

	s.awaitGone()
	s.must(os.Remove(s.home.Path("projections", "ledger.json")))
	replayed := s.ledger("--by", "model")
	replayed.Date, replayed.Today = report.Date, report.Today // midnight may have passed
	wantEqual(t, "the replayed report", string(event.JSON(replayed)), string(event.JSON(report)))
}

func TestLedgerDaysFollowTheTimeZone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows ignores TZ")
	}
	s := newStack(t).up()
	priced := event.ModelReplied{Model: "m", Usage: event.Usage{Prompt: 100, Cached: 75}, CostUSD: 0.25}
	appendAt(s, time.Date(2026, 3, 2, 17, 0, 0, 0, time.UTC), priced, event.TodoUpdated{Total: 2, Done: 2})
	s.down()
	for zone, day := range map[string]string{"UTC": "2026-03-02", "Asia/Shanghai": "2026-03-03"} {
		s.awaitGone()
		s.env = append(s.env, "TZ="+zone)
		r := s.ledger("--since", day, "--until", day)
		wantEqual(t, "merit, cache rate and cost in "+zone, fmt.Sprint(r.Merit, r.CacheRate, r.CostUSD), "3 0.75 0.25")
	}
}

func TestFishStreamTellsOnlyWhatHappensNow(t *testing.T) {
	s := newStack(t).up()
	next := hearFish(s)
	fishRoute[api.Strike](s, http.MethodPost, "/strike", `{"times":2,"reason":"a\nb"}`)
	wantText(t, next(), `strike {`, `"category":"manual","times":2,"sounds":2,"reason":"a\nb"`, `"total":2`)
	wantText(t, next(), `achievement {"id":"first-knock"`)
	cast := fishRoute[api.Cast](s, http.MethodPost, "/oracle", `{"coins":[[2,3,2],[2,2,2],[3,3,2],[2,3,3],[3,3,3],[3,2,3]]}`)
	wantEqual(t, "tosses", fmt.Sprint(cast.Tosses, cast.Primary.Number), "[7 6 8 8 9 8] 3")
	wantEqual(t, "the cast on the stream", next(), "oracle "+string(event.JSON(cast)))

	night := time.Date(2026, 3, 2, 23, 30, 0, 0, time.Local)
	appendAt(s, night, finishedCall(event.Failed))
	wantText(t, next(), `achievement {"id":"night-bell"`)
	wantText(t, next(), `night {"night":"2026-03-02"`)
	wantText(t, next(), `"category":"tool-fail","times":1,"sounds":1`)

	// Whatever the replay told would come before this turn's strike.
	s.must(os.RemoveAll(s.home.Path("projections")))
	s.kill("tools")
	appendAt(s, night.Add(time.Hour), event.ModelReplied{}, event.TurnFinished{Outcome: event.TurnDone})
	wantText(t, next(), `"category":"turn","times":1,"sounds":1`, `"total":3`)
	wantEqual(t, "strikes in the log", len(all[event.FishStruck](s)), 3)
}

func TestABurstOfCallsCountsExactly(t *testing.T) {
	s := newStack(t).up()
	for range 100 {
		calls := []any{finishedCall(event.Failed)}
		for range 99 {
			calls = append(calls, finishedCall(event.OK))
		}
		appendAt(s, time.Time{}, calls...)
	}
	r := s.ledger()
	wantEqual(t, "merit, calls, tribulations, best combo", fmt.Sprint(r.Merit, r.Calls, r.Tribulations, r.BestCombo), "9900 10000 100 99")
	eventually(t, "every call is in a batch", func() bool {
		times := 0
		for _, e := range s.events("--type", event.TypeFishStruck) {
			var struck event.FishStruck
			s.must(json.Unmarshal(e.Data, &struck))
			times += struck.Times
		}
		return times == 10_000
	})
}

func TestFishStateSettingsAndReset(t *testing.T) {
	s := newStack(t).up()
	session := s.session(event.Full)
	_, defaults := s.fetch(s.request("ui", http.MethodGet, api.FishRoutes+"/config", nil))
	wantEqual(t, "defaults", defaults, `{"enabled":true,"volume":0.6,"autoStrike":true,"soundAuto":true,"corner":"bottom-right",`+
		`"showMeritPill":true,"nightGuard":true,"categories":{"tool-ok":true,"tool-fail":true,"turn":true,"finale":true}}`)
	fishRoute[api.FishSettings](s, http.MethodPost, "/config", `{"volume":0,"enabled":false}`)
	settings := fishRoute[api.FishSettings](s, http.MethodPost, "/config", `{"categories":{"turn":false}}`)
	wantEqual(t, "settings", fmt.Sprint(settings), "{false 0 true true bottom-right true true {true true false true}}")

	for range 2 {
		strike := fishRoute[api.Strike](s, http.MethodPost, "/strike", object{"id": "once", "reason": strings.Repeat("🐟", 60)})
		wantEqual(t, "times, sounds and merit", fmt.Sprint(strike.Times, strike.Sounds, strike.Total), "1 0 1")
	}
	for i := range 11 {
		fishRoute[api.Cast](s, http.MethodPost, "/oracle", object{"question": strings.Repeat("问", 190+i)})
	}
	s.kill("tools")
	state := fishRoute[api.FishState](s, http.MethodGet, "/state", nil)
	wantEqual(t, "merit, casts, latest question", fmt.Sprint(state.Summary.Merit, len(state.Casts), state.Casts[0].QuestionLength), "12 10 200")

	state = fishRoute[api.FishState](s, http.MethodPost, "/reset", `{"confirm":"reset"}`)
	wantEqual(t, "figures after a reset", state.Summary.Figures, api.Figures{})
	wantEqual(t, "casts after a reset", len(state.Casts), 0)
	wantEqual(t, "settings after a reset", state.Config, settings)
	wantEqual(t, "session after a reset", do(s, api.ListSessions, api.ListRequest{}).Sessions[0].Session, session)
}

func TestFishRefusesBadInputAndAppendsNothing(t *testing.T) {
	s := newStack(t).up()
	coins := func(last string) string { return `{"coins":[` + strings.Repeat("[2,3,2],", 5) + last + `]}` }
	for _, c := range [][3]string{
		{"/strike", `{"times":0}`, "times"}, {"/strike", `{"times":10}`, "times"}, {"/strike", `{"times":1.5}`, "times"},
		{"/strike", `{"times":"3"}`, "times"}, {"/strike", `{"time":3}`, "time"}, {"/strike", `{"id":"a.finished"}`, "id"},
		{"/strike", `{"reason":"` + strings.Repeat("德", 61) + `"}`, "reason"},
		{"/oracle", `{"question":"` + strings.Repeat("q", 201) + `"}`, "question"},
		{"/oracle", `{"coins":[]}`, "coins"}, {"/oracle", `{"coins":"768898"}`, "coins"}, {"/oracle", `{"coins":[7,6,8,8,9,8]}`, "coins.0"},
		{"/oracle", coins("[2,3]"), "coins"}, {"/oracle", coins("[2,3,4]"), "coins"}, {"/oracle", coins("[2,3,null]"), "coins"},
		{"/oracle", coins("null"), "coins"}, {"/oracle", coins("[2,3,2,2]"), "coins"}, {"/oracle", coins("[2,3,2],[2,3,2]"), "coins"},
		{"/oracle", `{"lines":"765898"}`, "lines"}, {"/oracle", `{"at":"2026-01-01T00:00:00+24:00"}`, "at"},
		{"/config", `{"volume":1.01,"enabled":false}`, "volume"}, {"/config", `{"volume":-0.1}`, "volume"},
		{"/config", `{"corner":"middle"}`, "corner"}, {"/config", `{"categories":{"tools":false}}`, "tools"},
		{"/reset", `{}`, "confirm"}, {"/reset", `{"confirm":true}`, "confirm"},
	} {
		status, body := s.fetch(s.request("ui", http.MethodPost, api.FishRoutes+c[0], c[1]))
		wantEqual(t, c[1], status, http.StatusBadRequest)
		wantText(t, body, `\"`+c[2]+`\"`)
	}
	for _, route := range []string{"/strike", "/oracle", "/config", "/reset"} {
		r := s.request("ui", http.MethodPost, api.FishRoutes+route, nil)
		r.Header.Set("Authorization", "Bearer "+s.token(api.Read))
		status, _ := s.fetch(r)
		wantEqual(t, route+" with a read token", status, http.StatusForbidden)
	}
	r := s.request("ui", http.MethodGet, api.FishRoutes+"/stream", nil)
	r.Header.Del("Authorization")
	status, _ := s.fetch(r)
	wantEqual(t, "the stream with no token", status, http.StatusUnauthorized)
	wantEqual(t, "events", len(s.events()), 0)
}
