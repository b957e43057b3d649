package deepseekweb

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const eventStream = "text/event-stream"

// heard is a response, read to its end.
type heard struct {
	*stream
	failure
	live, liveReasoning string
}

func hear(status int, contentType string, body io.Reader) heard {
	var live, reasoning strings.Builder
	h := heard{stream: newStream(provider.Sink{Text: &live, Reasoning: &reasoning}), failure: failure{kind: "ok"}}
	response := &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(body)}
	if failed := readReply(response, h.stream); failed != nil {
		h.failure = *failed
	}
	h.live, h.liveReasoning = live.String(), reasoning.String()
	return h
}

func hearPatches(patches ...string) heard {
	return hear(http.StatusOK, eventStream, strings.NewReader("data: "+strings.Join(patches, "\n\ndata: ")+"\n\n"))
}

func TestConstructedStreams(t *testing.T) { checkSamples(t, "testdata") }

func TestReferenceStreams(t *testing.T) {
	const dir = "../../../../shared/deepseek/streams/web"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the reference material is absent: ", err)
	}
	checkSamples(t, dir)
}

func checkSamples(t *testing.T, dir string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.expected.json"))
	if len(paths) == 0 {
		t.Fatal("no samples in ", dir)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want struct {
				Input, Reasoning, Content, Status, Refusal string
				Outcome                                    kind
				HTTPStatus                                 int    `json:"http_status"`
				ContentType                                string `json:"content_type"`
				ID                                         int64  `json:"message_id"`
				Results                                    int    `json:"search_result_count"`
				Error                                      *struct {
					Code    any
					Message string
					Until   float64 `json:"mute_until"`
				}
			}
			if err := json.Unmarshal(mustRead(t, path), &want); err != nil {
				t.Fatal(err)
			}
			body := mustRead(t, filepath.Join(dir, want.Input))
			for _, r := range []io.Reader{bytes.NewReader(body), iotest.OneByteReader(bytes.NewReader(body))} {
				h, results := hear(want.HTTPStatus, want.ContentType, r), 0
				for _, f := range h.Fragments {
					results += len(f.Results)
				}
				same(t, []any{h.kind, h.text(thinking), h.text(answer), h.Status, h.id},
					want.Outcome, want.Reasoning, want.Content, want.Status, want.ID)
				if want.Results > 0 {
					same(t, []any{results}, want.Results)
				}
				if h.kind == filtered {
					same(t, []any{h.message}, want.Refusal)
				} else {
					same(t, []any{h.liveReasoning, h.live}, want.Reasoning, want.Content)
				}
				if e := want.Error; e != nil {
					same(t, []any{h.code, h.message, max(0, h.until.UnixMilli())}, fmt.Sprint(e.Code), e.Message, int64(e.Until*1000))
				}
			}
		})
	}
}

func mustRead(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func same(t rapid.TB, got []any, want ...any) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

const (
	opening  = `{"v":{"response":{"status":"WIP","fragments":[{"type":"RESPONSE","content":"rm x"}]}}}`
	finished = `{"p":"response/status","o":"SET","v":"FINISHED"}`
)

func TestWhatIsNotComplete(t *testing.T) {
	withdrawn := `{"p":"response","o":"BATCH","v":[{"p":"status","v":"CONTENT_FILTER"},{"p":"fragments","v":[]}]}`
	for name, c := range map[string]struct {
		patches []string
		want    kind
	}{
		"withdrawn after it finished":   {[]string{opening, finished, withdrawn}, filtered},
		"a fragment's own status":       {[]string{opening, `{"p":"response/fragments/-1/status","v":"FINISHED"}`}, truncated},
		"a patch that is not JSON":      {[]string{opening, `{"v":`, finished}, truncated},
		"a patch to a missing part":     {[]string{opening, `{"p":"response/fragments/-2/content","v":"y"}`, finished}, truncated},
		"text that is not a string":     {[]string{opening, `{"p":"response/fragments/0/content","o":"APPEND","v":7}`, finished}, truncated},
		"batches nested without end":    {[]string{opening, strings.Repeat(`{"o":"BATCH","v":[`, 20) + strings.Repeat(`]}`, 20), finished}, truncated},
		"a status that is not yet seen": {[]string{opening, `{"p":"response/status","v":"AUTO_CONTINUE"}`}, incomplete},
	} {
		if got := hearPatches(c.patches...).kind; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestASnapshotShowsOnlyWhatIsNew(t *testing.T) {
	h := hearPatches(opening, strings.Replace(opening, "rm x", "rm xyz", 1), finished)
	same(t, []any{h.kind, h.live}, kind("ok"), "rm xyz")
}

func TestRepliesThatAreNoStream(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		want   kind
	}{
		{200, "\n<!DOCTYPE html><p>Are you human?", challenged}, {403, "", challenged}, {502, "<html>Bad gateway", fault},
		{404, "<html>", refused}, {302, "", refused}, {422, `{"detail":[]}`, refused}, {429, "", rateLimited},
		{200, `{"code":0,"data":{"biz_code":10,"biz_msg":"USER_IS_BANNED"}}`, banned}, {200, `{"code":40005}`, rejected},
	} {
		if got := hear(c.status, "", strings.NewReader(c.body)).kind; got != c.want {
			t.Errorf("%d %s: got %s, want %s", c.status, c.body, got, c.want)
		}
	}
}

func TestSourcesFollowTheMarkers(t *testing.T) {
	h := hearPatches(strings.ReplaceAll(`{"v":{"response":{"fragments":[
		{"id":3,"type":"TOOL_SEARCH","results":[{"url":"https://a.example","title":"A","cite_index":1},{"url":"https://unused.example"}]},
		{"id":4,"type":"TOOL_OPEN","result":{"url":"https://b.example","title":"B\nb"}},
		{"type":"RESPONSE","content":"x[reference:0][reference:1][citation:1]","references":[{"id":3},{"id":4}]}]}}}`, "\n", ""))
	same(t, []any{h.sources()}, "\n\n- [citation:1] A https://a.example\n- [reference:1] B b https://b.example")
}

// However text is cut into patches, it comes out whole; and no beginning of a stream passes for a reply.
func TestAnyPatchingGivesTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, last, lastPath := map[string]string{answer: "rm x"}, answer, ""
		body := "data: " + opening + "\n\n"
		for _, piece := range rapid.SliceOf(rapid.String()).Draw(t, "pieces") {
			p := map[string]any{"p": "response/fragments/-1/content", "o": "APPEND", "v": piece}
			switch rapid.IntRange(0, 2).Draw(t, "form") {
			case 0:
				last = rapid.SampledFrom([]string{thinking, answer, "TIP"}).Draw(t, "type")
				p["p"], p["v"] = "response/fragments", []any{map[string]string{"type": last, "content": piece}}
			case 1:
				p = map[string]any{"p": "response/fragments/-1", "o": "BATCH", "v": []any{map[string]string{"p": "content", "o": "APPEND", "v": piece}}}
			}
			if path := p["p"].(string); path == lastPath {
				p = map[string]any{"v": p["v"]}
			} else {
				lastPath = path
			}
			want[last] += piece
			body += fmt.Sprintf("data: %s\n\n", event.JSON(p))
		}
		body += "data: " + finished + "\n\n"
		h := hear(http.StatusOK, eventStream, strings.NewReader(body))
		same(t, []any{h.kind, h.text(answer), h.live, h.liveReasoning}, kind("ok"), want[answer], want[answer], want[thinking])
		cut := hear(http.StatusOK, eventStream, strings.NewReader(body[:rapid.IntRange(0, len(body)-1).Draw(t, "cut")]))
		same(t, []any{cut.kind}, truncated)
	})
}

func FuzzReply(f *testing.F) {
	paths, _ := filepath.Glob("testdata/con-*")
	for _, path := range paths {
		f.Add(mustRead(f, path))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		whole, slow := hear(http.StatusOK, eventStream, bytes.NewReader(body)), hear(http.StatusOK, eventStream, iotest.OneByteReader(bytes.NewReader(body)))
		same(t, []any{slow.kind, slow.text(answer), slow.live, slow.sources()}, whole.kind, whole.text(answer), whole.live, whole.sources())
		if !utf8.ValidString(whole.text(answer) + whole.text(thinking) + whole.live + whole.sources()) {
			t.Errorf("not UTF-8: %+v", whole)
		}
		if whole.kind == "ok" && (whole.Status != "FINISHED" || whole.text(answer) == "") {
			t.Errorf("complete, with the status %q and the text %q", whole.Status, whole.text(answer))
		}
	})
}

func BenchmarkStream(b *testing.B) {
	for _, deltas := range []int{2_000, 20_000} {
		patches := slices.Concat([]string{opening, `{"p":"response/fragments/-1/content","o":"APPEND","v":""}`},
			slices.Repeat([]string{`{"v":" 木鱼"}`}, deltas), []string{finished})
		b.Run(fmt.Sprint(deltas), func(b *testing.B) {
			for b.Loop() {
				if h := hearPatches(patches...); h.kind != "ok" {
					b.Fatal(h.failure)
				}
			}
		})
	}
}

func TestStreamHasLimits(t *testing.T) {
	comment := ":" + strings.Repeat("a", 1<<20)
	for _, body := range []string{strings.Repeat(comment, maxEvent>>20), strings.Repeat(comment+"\n\n", maxStream>>20)} {
		same(t, []any{hear(http.StatusOK, eventStream, strings.NewReader(body)).kind}, length)
	}
}
