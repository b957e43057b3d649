package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var nowhere = provider.Sink{Text: io.Discard, Reasoning: io.Discard}

type expected struct {
	Input, Reasoning, Content, Outcome, Error string
	Status                                    int `json:"http_status"`
	Calls                                     []struct {
		ID, Name, Arguments string
		Extra               any `json:"extra_content"`
	} `json:"tool_calls"`
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Cached     int `json:"cached_tokens"`
	}
}

func TestConstructedStreams(t *testing.T) { checkStreams(t, "testdata/con-*.expected.json") }

func TestRecordedStreams(t *testing.T) {
	checkStreams(t, "../../../../shared/deepseek/streams/openai/rec-*.expected.json")
}

func checkStreams(t *testing.T, pattern string) {
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Skip("the reference material is absent")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var want expected
			data, _ := os.ReadFile(file)
			if err := json.Unmarshal(data, &want); err != nil {
				t.Fatal(err)
			}
			body, err := os.ReadFile(filepath.Join(filepath.Dir(file), want.Input))
			if err != nil {
				t.Fatal(err)
			}
			want.check(t, Read(want.Status, nil, bytes.NewReader(body), nowhere))
			want.check(t, Read(want.Status, nil, iotest.OneByteReader(bytes.NewReader(body)), nowhere))
		})
	}
}

func (want expected) check(t *testing.T, got provider.Result) {
	equal := func(what string, got, want any) {
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, want %#v", what, got, want)
		}
	}
	if got.Outcome == provider.Refused { // the samples do not tell it from a passing fault
		got.Outcome = provider.Fault
	}
	equal("outcome", string(got.Outcome), want.Outcome)
	equal("reasoning", got.Reply.Reasoning, want.Reasoning)
	equal("content", got.Reply.Text, want.Content)
	equal("usage", [3]int{got.Usage.Prompt, got.Usage.Completion, got.Usage.Cached}, [3]int{want.Usage.Prompt, want.Usage.Completion, want.Usage.Cached})
	if want.Error != "" {
		equal("error", got.Detail, want.Error)
	}
	if equal("calls", len(got.Reply.Calls), len(want.Calls)); t.Failed() {
		return
	}
	for i, call := range got.Reply.Calls {
		var extra any
		_ = json.Unmarshal(call.Extra, &extra)
		w := want.Calls[i]
		equal("call", []any{call.ID, call.Tool, call.Arguments, extra}, []any{cmp.Or(w.ID, call.ID, "an invented id"), w.Name, w.Arguments, w.Extra})
	}
}

type object = map[string]any

func line(delta object, finish any) string {
	return fmt.Sprintf("data: %s\n\n", event.JSON(object{"choices": []object{{"delta": delta, "finish_reason": finish}}}))
}

func pieces(t *rapid.T, s string) (parts []string) {
	for runes := []rune(s); len(runes) > 0; {
		n := rapid.IntRange(1, len(runes)).Draw(t, "piece")
		parts, runes = append(parts, string(runes[:n])), runes[n:]
	}
	return parts
}

// However a reply is cut into chunks it reads the same, and no part of its stream reads as complete.
func TestAnyChunkingAndAnyCut(t *testing.T) {
	prose := rapid.StringMatching(`[a-z木<>/"\\][a-z木<>/"\\ \n]{0,20}`)
	rapid.Check(t, func(t *rapid.T) {
		want := event.Reply{Reasoning: prose.Draw(t, "reasoning"), Text: prose.Draw(t, "text")}
		var body strings.Builder
		content := thinkOpen + want.Reasoning + thinkClose + "\n" + want.Text
		if rapid.Bool().Draw(t, "reasoning has its own field") {
			content = want.Text
			for _, p := range pieces(t, want.Reasoning) {
				body.WriteString(line(object{"reasoning_content": p}, nil))
			}
		}
		for _, p := range pieces(t, content) {
			body.WriteString(line(object{"content": p}, nil))
		}
		indexing := rapid.IntRange(0, 2).Draw(t, "indexing")
		for i := range rapid.IntRange(0, 3).Draw(t, "calls") {
			call := event.ModelCall{ID: fmt.Sprint("id", i), Tool: "shell", Arguments: string(event.JSON(object{"command": prose.Draw(t, "command")}))}
			want.Calls = append(want.Calls, call)
			index := []any{i, 0, nil}[indexing]
			body.WriteString(line(object{"tool_calls": []object{{"index": index, "id": call.ID, "function": object{"name": call.Tool}}}}, nil))
			for _, p := range pieces(t, call.Arguments) {
				body.WriteString(line(object{"tool_calls": []object{{"index": index, "function": object{"arguments": p}}}}, nil))
			}
		}
		body.WriteString(line(object{}, "stop"))

		var text, reasoning strings.Builder
		got := Read(200, nil, strings.NewReader(body.String()), provider.Sink{Text: &text, Reasoning: &reasoning})
		if got.Outcome != provider.OK || !reflect.DeepEqual(got.Reply, want) || text.String() != want.Text || reasoning.String() != want.Reasoning {
			t.Fatalf("got %+v, streamed %q and %q; want %+v", got, text.String(), reasoning.String(), want)
		}
		cut := rapid.IntRange(0, body.Len()-1).Draw(t, "cut")
		if got := Read(200, nil, strings.NewReader(body.String()[:cut]), nowhere); got.Outcome == provider.OK {
			t.Fatalf("complete after %d of %d bytes", cut, body.Len())
		}
	})
}

func TestMarkupMayBeQuoted(t *testing.T) {
	for text, leaks := range map[string]bool{
		"ok <|DSML|invoke>": true, "</‖DSML‖calls>": true,
		"It writes `<｜DSML｜invoke>`.": false, "```\n<｜DSML｜invoke>\n```": false, "DSML is a syntax": false,
	} {
		if provider.LeaksMarkup(text) != leaks {
			t.Errorf("%q: want %v", text, leaks)
		}
	}
}

func TestOnlyAClosingThinkTag(t *testing.T) {
	got := Read(200, nil, strings.NewReader(line(object{"content": "Plan.\n</think>\n\nHi"}, "stop")), nowhere).Reply
	if got.Reasoning != "Plan." || got.Text != "Hi" {
		t.Errorf("got %+v", got)
	}
}

func TestReasoningDetailsAreJoined(t *testing.T) {
	piece := func(o object) string { return line(object{"reasoning_details": []object{o}}, nil) }
	body := piece(object{"type": "reasoning.text", "text": "a", "index": 0}) + piece(object{"type": "reasoning.text", "text": "b", "signature": "s", "index": 0}) +
		piece(object{"type": "reasoning.encrypted", "data": "x"}) + line(object{"content": "Hi"}, "stop")
	got := string(event.JSON(Read(200, nil, strings.NewReader(body), nowhere).Reply.Details))
	if want := `[{"index":0,"signature":"s","text":"ab","type":"reasoning.text"},{"data":"x","type":"reasoning.encrypted"}]`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestRetryAfterAsADate(t *testing.T) {
	if got := retryAfter(http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}); got.Round(10*time.Minute) != time.Hour {
		t.Errorf("got %v", got)
	}
}

// Any body reads the same however it arrives, shows what it returns, and is complete only with calls that can run.
func FuzzRead(f *testing.F) {
	files, _ := filepath.Glob("testdata/*.[sb]*")
	for _, file := range files {
		body, _ := os.ReadFile(file)
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var shown strings.Builder
		got := Read(200, nil, bytes.NewReader(body), provider.Sink{Text: &shown, Reasoning: io.Discard})
		slow := Read(200, nil, iotest.OneByteReader(bytes.NewReader(body)), nowhere)
		ids := map[string]bool{"": true}
		for i, call := range got.Reply.Calls {
			if got.Outcome == provider.OK && (ids[call.ID] || call.Tool == "" || !json.Valid([]byte(call.Arguments)) || !utf8.ValidString(call.Arguments)) {
				t.Errorf("a complete reply has the call %+v", call)
			}
			if ids[call.ID] = true; i < len(slow.Reply.Calls) {
				slow.Reply.Calls[i].ID = call.ID // it may be invented
			}
		}
		if !reflect.DeepEqual(got, slow) {
			t.Errorf("got %+v at once, and %+v byte by byte", got, slow)
		}
		if !strings.HasSuffix(shown.String(), got.Reply.Text) || !utf8.Valid(event.JSON(got.Reply)) || !utf8.ValidString(got.Detail) {
			t.Errorf("showed %q of %+v", shown.String(), got)
		}
	})
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

func TestReplyThatNeverEnds(t *testing.T) {
	words := strings.Repeat("a", 3000)
	for name, c := range map[string]struct {
		start, again string
		want         provider.Outcome
	}{
		"text":          {"", line(object{"content": words}, nil), provider.Length},
		"one body":      {`{"choices":[{"message":{"content":"`, words, provider.Length},
		"extra content": {"", line(object{"reasoning_details": []object{{"data": words}}}, nil), provider.Length},
		"calls":         {"", line(object{"tool_calls": []object{{"function": object{"name": "shell"}}}}, nil), provider.BadArguments},
		"nesting":       {"data: " + strings.Repeat("[", 20_000) + "\n\n", words, provider.Fault},
	} {
		if got := Read(200, nil, io.MultiReader(strings.NewReader(c.start), endless(c.again)), nowhere); got.Outcome != c.want || got.Detail == "" {
			t.Errorf("%s: got %s (%s)", name, got.Outcome, got.Detail)
		}
	}
}
