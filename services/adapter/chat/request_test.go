package chat

import (
	"strings"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

const hello = `"messages":[{"role":"user","content":"hi"}]`

var refused = map[string]string{
	``: "cannot be read", `[]`: "the request has a value of the wrong type", `{} x`: "text follows", `null`: "at least one message",
	`{` + hello + `,"stream":"yes"}`:                                        "stream has a value of the wrong type",
	`{` + hello + `,"n":2}`:                                                 "n must be 1",
	`{` + hello + `,"max_tokens":-1}`:                                       "negative",
	`{` + hello + `,"tool_choice":"any"}`:                                   "tool_choice must be",
	`{` + hello + `,"tool_choice":"required"}`:                              "there are no tools",
	`{"messages":[{"role":"bot"}]}`:                                         `messages[0]: the role "bot"`,
	`{"messages":[{"role":"user","content":{}}]}`:                           "a string or an array",
	`{"messages":[{"role":"user","reasoning_content":1}]}`:                  "must be a string",
	`{"messages":[{"role":"user","content":"` + "\xc4\xbe\xd3\xe3" + `"}]}`: "not UTF-8",
}

func TestWrongRequestNamesTheCause(t *testing.T) {
	for body, want := range refused {
		if _, e := Parse([]byte(body)); e == nil || e.Status != 400 || !strings.Contains(e.Message, want) {
			t.Errorf("%s: got %+v, want %s", body, e, want)
		}
	}
}

const full = "\uFEFF" + `{"messages":[{"role":"developer","content":"a"},{"role":"assistant","content":null,"refusal":null}],"tools":[{}],
	"temperature":0,"stop":null,"tool_choice":{"type":"function","function":{"name":"f"}},"max_completion_tokens":9,"thinking":{"type":"disabled"}}`

func TestRequestIsMended(t *testing.T) {
	req, e := Parse([]byte(full))
	if e != nil {
		t.Fatal(e)
	}
	got := string(event.JSON([]any{req.Messages, req.Options(true), req.Options(false), req.MaxTokens, req.Effort, req.Check(nil)}))
	if want := `[[{"role":"system","content":"a"},{"role":"assistant","content":"","reasoning_content":" "}],` +
		`{"temperature":0,"tool_choice":{"type":"function","function":{"name":"f"}}},{"temperature":0},9,"none","this reply must call f, and no other tool"]`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestNestingHasALimit(t *testing.T) {
	for depth, fits := range map[int]bool{maxNesting - 1: true, maxNesting: false, 20 << 20: false} {
		body := `{` + hello + `,"text":"\"` + strings.Repeat("[", maxNesting) + `","x":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}`
		if _, e := Parse([]byte(body)); (e == nil) != fits || e != nil && !strings.Contains(e.Message, "nested more than") {
			t.Errorf("%d levels: got %+v", depth, e)
		}
	}
}

func TestValuesHaveALimit(t *testing.T) {
	for values, fits := range map[int]bool{maxValues - 4: true, maxValues: false} {
		if _, e := Parse([]byte(`{` + hello + `,"x":[` + strings.Repeat("0,", values) + `0]}`)); (e == nil) != fits || e != nil && !strings.Contains(e.Message, "JSON values") {
			t.Errorf("%d values: got %+v", values, e)
		}
	}
}
