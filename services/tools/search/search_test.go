package search

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

// engines is one loopback server that stands in for them all.
type engines struct {
	*testing.T
	cfg  config.Web
	file string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	asked    []string
	times    []time.Time
}

func newEngines(t *testing.T, handlers map[string]http.HandlerFunc) *engines {
	e := &engines{T: t, handlers: handlers, file: filepath.Join(t.TempDir(), "engines.json")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e.mu.Lock()
		e.asked, e.times = append(e.asked, r.URL.Path[1:]), append(e.times, time.Now())
		handler := e.handlers[r.URL.Path[1:]]
		e.mu.Unlock()
		if handler == nil {
			handler = serve(http.StatusBadGateway, "")
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	e.cfg = config.Web{
		UserAgent: "tester", DuckDuckGoURL: server.URL + "/duck", DuckDuckGoLiteURL: server.URL + "/lite",
		BingURL: server.URL + "/bing", MojeekURL: server.URL + "/mojeek",
	}
	return e
}

func serve(status int, page string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, page)
	}
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func bingResults() http.HandlerFunc { return serve(200, bingPage(bingItem(site, "wooden fish"))) }

// start makes a new Searcher, as a new run of the stack would.
func (e *engines) start() *Searcher {
	s, err := New(e.cfg, e.file, slog.New(slog.DiscardHandler))
	if err != nil {
		e.Fatal(err)
	}
	s.spacing, s.client.Timeout = 0, time.Minute
	return s
}

func call(ctx context.Context, t tool.Tool, query string) tool.Result {
	return t.Run(ctx, api.Call{Args: event.JSON(arguments{Query: query})})
}

// expect searches, and checks the answer and who was asked for it.
func (e *engines) expect(s *Searcher, query string, kind Kind, engine, asked string) tool.Result {
	e.Helper()
	result := call(e.Context(), s.Tools()[0], query)
	e.mu.Lock()
	defer e.mu.Unlock()
	a, got := result.Data.(Answer), strings.Join(e.asked, " ")
	if a.Kind != kind || a.Engine != engine || got != asked || (result.Code == "") != kind.answers() {
		e.Fatalf("got %s from %q after asking %q, want %s from %q after %q\n%s", a.Kind, a.Engine, got, kind, engine, asked, result.Output)
	}
	e.asked = nil
	return result
}

func TestABlockedEngineRestsAcrossRuns(t *testing.T) {
	e := newEngines(t, map[string]http.HandlerFunc{"duck": serve(202, duckChallenge), "lite": serve(429, ""), "bing": bingResults()})
	s := e.start()
	result := e.expect(s, "fish", Results, "bing", "duck lite bing")
	if !strings.Contains(result.Output, "untrusted") || !strings.Contains(result.Output, "1. wooden fish\n   "+site+"\n   more") {
		t.Errorf("output is %s", result.Output)
	}
	if !e.expect(s, " fish ", Results, "bing", "").Data.(Answer).Cached {
		t.Error("the answer is not marked as cached")
	}
	e.expect(e.start(), "wooden", Results, "bing", "bing")
	for _, damage := range []string{"", "{", "null", "[]"} {
		if err := os.WriteFile(e.file, []byte(damage), 0o600); err != nil {
			t.Fatal(err)
		}
		e.expect(e.start(), "wooden", Results, "bing", "duck lite bing")
	}
	if kept, _ := os.ReadFile(e.file); strings.Contains(string(kept), "wooden") {
		t.Errorf("a query is on disk: %s", kept)
	}
}

func TestARestEnds(t *testing.T) {
	e := newEngines(t, map[string]http.HandlerFunc{"duck": serve(200, duckItem("", site, "fish"))})
	s := e.start()
	s.chart.set(s.sources["duckduckgo"].key(), health{Fault: Blocked, Until: time.Now().Add(-time.Second)})
	e.expect(s, "fish", Results, "duckduckgo", "duck")
}

func TestAChallengeIsNeverRetried(t *testing.T) {
	blocked := serve(403, "")
	e := newEngines(t, map[string]http.HandlerFunc{"duck": blocked, "lite": blocked, "bing": blocked, "mojeek": blocked})
	s := e.start()
	var searches sync.WaitGroup
	for i := range 8 {
		searches.Go(func() { call(t.Context(), s.Tools()[0], fmt.Sprint("fish ", i)) })
	}
	searches.Wait()
	if result := e.expect(s, "fish", Blocked, "", "duck lite bing mojeek"); !strings.Contains(result.Output, "bing: blocked earlier, so not asked; it rests for") {
		t.Errorf("output is %s", result.Output)
	}
}

// As from mainland China.
func TestASilentEngineIsWaitedForOnce(t *testing.T) {
	e := newEngines(t, map[string]http.HandlerFunc{"bing": bingResults(), "mojeek": serve(403, "")})
	e.cfg.DuckDuckGoURL, e.cfg.DuckDuckGoLiteURL = "http://127.0.0.2/duck", "http://127.0.0.2/lite"
	waits := 0
	start := func() *Searcher {
		s := e.start()
		s.client.Transport = &http.Transport{DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			if address == "127.0.0.2:80" {
				waits++
				return nil, os.ErrDeadlineExceeded
			}
			return net.Dial(network, address)
		}}
		return s
	}
	e.expect(start(), "fish", Results, "bing", "bing")
	e.expect(start(), "wooden", Results, "bing", "bing")
	e.expect(start(), "pizza", OffTopic, "bing", "bing mojeek")
	if waits != 1 {
		t.Errorf("DuckDuckGo was waited for %d times", waits)
	}
}

func TestSearchWorksAsSoonAsTheNetworkIsBack(t *testing.T) {
	e := newEngines(t, map[string]http.HandlerFunc{"duck": hangUp, "lite": hangUp, "bing": hangUp, "mojeek": hangUp})
	s := e.start()
	e.expect(s, "fish", Unreachable, "", "duck lite bing mojeek")
	e.handlers["duck"] = serve(200, duckItem("", site, "fish"))
	e.expect(s, "fish", Results, "duckduckgo", "duck")
}

func TestWhichAnswerIsBelieved(t *testing.T) {
	offTopic, odd := serve(200, bingPage(bingItem(site, "pizza"))), serve(200, "<p>new look")
	for _, c := range []struct {
		handlers            map[string]http.HandlerFunc
		kind                Kind
		engine, asked, says string
	}{
		{map[string]http.HandlerFunc{"duck": serve(200, duckEmpty)}, Empty, "duckduckgo", "duck", "No results"},
		{map[string]http.HandlerFunc{"duck": odd, "lite": serve(200, "<table>"+liteItem("", site, "fish"))}, Results, "duckduckgo_lite", "duck lite", site},
		{map[string]http.HandlerFunc{"bing": serve(200, bingEmpty), "mojeek": serve(200, mojeekPage)}, Results, "mojeek", "duck lite bing mojeek", site},
		{map[string]http.HandlerFunc{"bing": offTopic, "mojeek": serve(200, mojeekPage)}, Results, "mojeek", "duck lite bing mojeek", "wooden fish"},
		{map[string]http.HandlerFunc{"bing": offTopic}, OffTopic, "bing", "duck lite bing mojeek", "Doubtful"},
		{map[string]http.HandlerFunc{"duck": odd, "lite": odd, "bing": odd, "mojeek": odd}, UnknownLayout, "", "duck lite bing mojeek", "bing: unknown layout"},
		{map[string]http.HandlerFunc{"duck": odd}, "search_failed", "", "duck lite bing mojeek", "bing: http error (HTTP 502)"},
	} {
		e := newEngines(t, c.handlers)
		if result := e.expect(e.start(), "fish", c.kind, c.engine, c.asked); !strings.Contains(result.Output, c.says) {
			t.Errorf("want %q in %s", c.says, result.Output)
		}
	}
}

func TestRequests(t *testing.T) {
	var seen []string
	note := func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		seen = append(seen, fmt.Sprintln(r.Method, r.Form, r.UserAgent(), r.Header.Get("Accept-Language")))
		w.WriteHeader(http.StatusNotFound)
	}
	e := newEngines(t, map[string]http.HandlerFunc{"duck": note, "bing": note, "own": note})
	e.cfg.SearXNGURL = strings.Replace(e.cfg.BingURL, "/bing", "/own?language=zh&q=", 1)
	e.expect(e.start(), "!w 木鱼&x=1", HTTPError, "", "own duck lite bing mojeek")
	want := `GET map[format:[json] language:[zh] q:["!w" 木鱼&x=1]] tester en-US
POST map[b:[] q:["!w" 木鱼&x=1]] tester en-US
GET map[mkt:[zh-CN] q:[!w 木鱼&x=1]] tester zh-CN
`
	if got := strings.Join(seen, ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestRedirectsStayOnTheEnginesSite(t *testing.T) {
	from := httptest.NewRequest(http.MethodGet, "https://www.engine.example/search", nil)
	for to, want := range map[string]bool{"cn.engine.example": true, "engine.example": true, "notengine.example": false, "localhost": false} {
		if err := newClient().CheckRedirect(httptest.NewRequest(http.MethodGet, "https://"+to+"/", nil), []*http.Request{from}); (err == nil) != want {
			t.Errorf("%s: %v", to, err)
		}
	}
}

func TestBingSearchIsSpacedAndLimited(t *testing.T) {
	var items []string
	for i := range 15 {
		items = append(items, bingItem(fmt.Sprint(site, i), "wooden fish"))
	}
	e := newEngines(t, map[string]http.HandlerFunc{"bing": serve(200, bingPage(items...))})
	e.cfg.Engines = []string{"mojeek"}
	for args, want := range map[string]int{`{"query":"fish"}`: 10, `{"query":"wooden","limit":3}`: 3} {
		s := e.start()
		s.spacing = 200 * time.Millisecond
		if got := s.Tools()[1].Run(t.Context(), api.Call{Args: json.RawMessage(args)}).Data.(Answer).Results; len(got) != want {
			t.Errorf("%s gave %d results", args, len(got))
		}
	}
	if gap := e.times[1].Sub(e.times[0]); gap < 190*time.Millisecond {
		t.Errorf("the requests were %s apart", gap)
	}
}

func TestCancellingIsNoFaultOfTheEngine(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	e := newEngines(t, map[string]http.HandlerFunc{"bing": func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() }})
	s := e.start()
	if result := call(ctx, s.Tools()[1], "fish"); result.Code != "cancelled" || s.chart.get(s.sources["bing"].key()).resting() {
		t.Errorf("got %+v, and the chart %v", result, s.chart.load())
	}
}

func TestBadArgumentsAskNobody(t *testing.T) {
	e := newEngines(t, nil)
	for _, args := range []string{`{"query":" "}`, `{"query":"a","limit":-1}`, `{"query":"` + strings.Repeat("长", 500) + `"}`} {
		if result := e.start().Tools()[0].Run(t.Context(), api.Call{Args: json.RawMessage(args)}); result.Code != "bad_arguments" || len(e.asked) > 0 {
			t.Errorf("%s: got %+v", args, result)
		}
	}
}

func TestAClockSetBackEndsARest(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour)
	if (health{Asked: tomorrow, Fault: Blocked, Until: tomorrow.Add(time.Hour)}).resting() {
		t.Error("the engine rests for a day and an hour")
	}
}
