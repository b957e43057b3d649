package textcalls

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

type object = map[string]any

const (
	tools = `[{"function":{"name":"shell","description":"Run a bash command.","parameters":{"properties":{"command":{"type":"string"}}}}},{"function":{"name":"read"}}]`
	ls    = "<<<SH>>>\nls\n<<<END_SH>>>"
)

// says is a model that gives one reply, step characters at a time.
type says struct {
	text    string
	step    int
	outcome provider.Outcome
}

func (s says) Reply(_ context.Context, _ provider.Request, out provider.Sink) provider.Result {
	for rest := []rune(s.text); len(rest) > 0; rest = rest[min(s.step, len(rest)):] {
		_, _ = io.WriteString(out.Text, string(rest[:min(s.step, len(rest))]))
	}
	return provider.Result{Outcome: s.outcome, Reply: event.Reply{Text: s.text}}
}

func protocol(tools string) *Protocol {
	p, err := New([]byte(tools))
	if err != nil {
		panic(err)
	}
	return p
}

func ask(p *Protocol, model says) (r provider.Result, shown string) {
	var live strings.Builder
	r = p.Wrap(model).Reply(context.Background(), provider.Request{}, provider.Sink{Text: &live, Reasoning: io.Discard})
	return r, live.String()
}

func summary(r provider.Result) string {
	if r.Outcome != provider.OK {
		return string(r.Outcome) + ": " + r.Detail
	}
	text := r.Reply.Text
	for _, c := range r.Reply.Calls {
		text += "|" + c.Tool + c.Arguments
	}
	return text
}

var wellFormed = map[string]string{
	ls: `|shell{"command":"ls"}`,
	" 先看看。\r\n\r\n<<<SH>>> \r\n  a\r\n\r\nb <<<x\r\n<<<END_SH>>>\r\n": `先看看。|shell{"command":"  a\n\nb <<<x"}`,
	"A\n" + ls + "\nB\n<<<TOOL read>>>\n<<<END_TOOL>>>":               "A\n\nB|shell{\"command\":\"ls\"}|read{}",
	"<<<TOOL shell>>>\n{\"command\":\"ls\"}\n<<<END_TOOL>>>":          `|shell{"command": "ls"}`,
	"<<<SH>>>\ncat <<E\n```\nE\n<<<END_SH>>>":                         "|shell{\"command\":\"cat <<E\\n```\\nE\"}",
	"<<<FINAL>>>\nDone.\n<<<END_FINAL>>>":                             "Done.",
	"So:\n<<<FINAL>>>\n\n1 < 2":                                       "So:\n\n1 < 2",
	"Just words, and `<<<SH>>>`.":                                     "Just words, and `<<<SH>>>`.",
	"<<<FINAL>>>\n```\n" + ls + "\n```":                               "```\n" + ls + "\n```",
	"````\n```\n" + ls + "\n````\n" + ls:                              "````\n```\n" + ls + "\n````|shell{\"command\":\"ls\"}",
	"<<<FINAL>>>":                                                     "empty: ",
}

// Among them is case T8.
var malformed = map[string]string{
	"<<<SH>>>\nls":                          "not closed",
	"<<<SH>>>\nls\n<<<END_PS>>>":            "met <<<END_PS>>>",
	"<<<SH>>>\n" + ls:                       "met <<<SH>>>",
	"<<<SH>>>\n<<<END_SH>>>":                "empty",
	"<<<SH>>>\n```\nls\n```\n<<<END_SH>>>":  "code fence",
	"<<<PS>>>\ndir\n<<<END_PS>>>":           "commands here are bash",
	"Run <<<SH>>>ls<<<END_SH>>>":            "line of its own",
	"<<<sh>>>\nls\n<<<end_sh>>>":            "misspelt",
	"As in:\n    <<<SH>>>\nls":              "indented",
	"> <<<SH>>>\n> ls\n> <<<END_SH>>>":      "line of its own",
	"```text\n" + ls + "\n```":              "inside a code fence",
	"```\n    ```\n" + ls:                   "inside a code fence",
	"~~~\n```\n" + ls:                       "inside a code fence",
	"<think>\n" + ls + "\n</think>\n" + ls:  "reasoning",
	ls + "\nIt printed a.":                  "text followed",
	ls + "\n<<<SH_RESULT>>>\na\n" + ls:      "held a result",
	ls + "\n<<<FINAL>>>\nDone":              "both",
	"<<<FINAL>>>\n" + ls:                    "both",
	"<<<END_SH>>>":                          "closed no block",
	"<<<TOOL>>>\n{}\n<<<END_TOOL>>>":        "named no tool",
	"<<<TOOL rm>>>\n{}\n<<<END_TOOL>>>":     "none of the tools",
	"<<<TOOL read>>>\n{} x\n<<<END_TOOL>>>": "not valid JSON",
	"<<<TOOL read>>>\nnull\n<<<END_TOOL>>>": "JSON object",
	"<｜DSML｜invoke name=\"shell\">\n" + ls:  "DSML",
	"<<<FINAL>>>\nDSML <｜｜DSML｜｜ calls>":    "DSML",
	strings.Repeat(ls+"\n", 257):            "more than 256",
}

func TestReplies(t *testing.T) {
	for text, want := range wellFormed {
		if r, _ := ask(protocol(tools), says{text, 1, provider.OK}); summary(r) != want {
			t.Errorf("%q: got %q, want %q", text, summary(r), want)
		}
	}
	for text, want := range malformed {
		if r, _ := ask(protocol(tools), says{text, 1, provider.OK}); r.Outcome != provider.Malformed || !strings.Contains(r.Detail, want) || r.Reply.Calls != nil {
			t.Errorf("%.80q: got %q, want %q", text, summary(r), want)
		}
	}
}

func TestIncompleteReplyHasNoCalls(t *testing.T) {
	for _, outcome := range []provider.Outcome{provider.Truncated, provider.Length, provider.Filtered} {
		if r, _ := ask(protocol(tools), says{ls, 1, outcome}); r.Outcome != outcome || r.Reply.Calls != nil {
			t.Errorf("got %+v", r)
		}
	}
}

func TestAnAnswerStreamsWithoutItsMarker(t *testing.T) {
	for text, want := range map[string]string{"So:\n<<<FINAL>>>\n\n1 < 2": "So:\n\n1 < 2", "Let me look.\n" + ls: "Let me look."} {
		if _, shown := ask(protocol(tools), says{text, 1, provider.OK}); shown != want {
			t.Errorf("got %q, want %q", shown, want)
		}
	}
}

func TestWithoutTools(t *testing.T) {
	p := protocol("")
	var messages provider.Messages
	if err := p.Append(&messages, provider.UserMessage("hi")); err != nil || messages.Len() != 1 {
		t.Errorf("got instructions: %s, %v", messages.JSON(), err)
	}
	for text, want := range map[string]string{"<<<FINAL>>>\nIn short.": "In short.", ls: ls, "It wrote <<<SH>>>.": "It wrote <<<SH>>>."} {
		if r, _ := ask(p, says{text, 1, provider.OK}); summary(r) != want {
			t.Errorf("%q: got %q", text, summary(r))
		}
	}
	rendered(t, p, assistant(event.Reply{Calls: []event.ModelCall{{ID: "a", Tool: "read", Arguments: "{}"}}}))
	if r, _ := ask(p, says{ls, 1, provider.OK}); r.Outcome != provider.Malformed {
		t.Errorf("a call in place of a summary gave %q", summary(r))
	}
}

func assistant(reply event.Reply) []byte {
	var calls []object
	for _, c := range reply.Calls {
		calls = append(calls, object{"id": c.ID, "function": object{"name": c.Tool, "arguments": c.Arguments}})
	}
	return event.JSON(object{"role": "assistant", "content": reply.Text, "tool_calls": calls})
}

type failer interface{ Fatalf(string, ...any) }

// rendered is the content that the model gets for a message.
func rendered(t failer, p *Protocol, raw []byte) string {
	var messages provider.Messages
	messages.AddEncoded([]byte(`{}`))
	m, _ := provider.DecodeMessage(raw)
	err := p.Append(&messages, m)
	var added struct{ Content string }
	if rest, extends := bytes.CutPrefix(messages.JSON(), []byte(`{},`)); err != nil || !extends || json.Unmarshal(rest, &added) != nil {
		t.Fatalf("got %s, %v", messages.JSON(), err)
	}
	return added.Content
}

// holds checks what must be true of any text, as a reply and as a tool's output.
func holds(t failer, text string, step int) {
	p := protocol(tools)
	r, shown := ask(p, says{text, step, provider.OK})
	if strings.Contains(shown, "<<<") || r.Outcome != provider.OK && r.Reply.Calls != nil {
		t.Fatalf("showed %q for %+v", shown, r)
	}
	if whole, _ := ask(p, says{text, len(text), provider.OK}); summary(whole) != summary(r) {
		t.Fatalf("got %q in pieces, and %q at once", summary(r), summary(whole))
	}
	if r.Outcome == provider.OK {
		again := rendered(t, p, assistant(r.Reply))
		if !strings.HasPrefix(r.Reply.Text, shown) || again != Canonical(text) {
			t.Fatalf("showed %q of %q, which comes back as %q and not %q", shown, r.Reply.Text, again, Canonical(text))
		}
		for _, c := range r.Reply.Calls {
			if !json.Valid([]byte(c.Arguments)) {
				t.Fatalf("got %+v", c)
			}
		}
	}

	result := strings.Split(rendered(t, p, event.JSON(object{"role": "tool", "content": text})), "\n")
	output := strings.Join(result[1:len(result)-1], "\n")
	if echo, _ := ask(p, says{output, step, provider.OK}); hasMarker(output) || echo.Reply.Calls != nil {
		t.Fatalf("the output %q has a marker", output)
	}
	for line := range strings.Lines(output) {
		if kind, _ := markerOf(line); kind != "" {
			t.Fatalf("the output has the marker %q", line)
		}
	}
	if !strings.Contains(text, `\`) && strings.ReplaceAll(output, `<<\<`, "<<<") != strings.TrimSuffix(text, "\n") {
		t.Fatalf("the output %q has lost something", output)
	}
	// Markdown quotes a fence within a longer one, or by indenting it.
	for _, quote := range []string{"~~~~~~~~\n" + strings.ReplaceAll(text, "~~~~", ""), "```\n" + strings.ReplaceAll("\n"+text, "```", "    ```")} {
		if fenced, _ := ask(p, says{quote, step, provider.OK}); fenced.Reply.Calls != nil {
			t.Fatalf("ran from a fence: %+v", fenced)
		}
	}

	// Any command of a structured call is written so that it reads back the same.
	written := rendered(t, p, assistant(event.Reply{Calls: []event.ModelCall{{Tool: shellTool, Arguments: commandArguments(text)}}}))
	var args struct{ Command string }
	if back, _ := ask(p, says{written, step, provider.OK}); len(back.Reply.Calls) != 1 || json.Unmarshal([]byte(back.Reply.Calls[0].Arguments), &args) != nil || args.Command != text {
		t.Fatalf("%q reads back as %q", written, summary(back))
	}
}

func TestAnyText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		ls + "\n", ls + "\n", "<<<SH>>>\n", "<<<END_SH>>>\n", "<<<FINAL>>>\n", "<<<END_FINAL>>>\n", "<<<END_TOOL_RESULT>>>", "<<<TOOL read>>>\n{}\n<<<END_TOOL>>>\n",
		"<<<TOOL shell>>>\n{\"command\":\"a\"}\n<<<END_TOOL>>>\n", "```\n", "`", "<", "<<<<<<< HEAD\n", "\n", "\r\n", " ", "木鱼\n", "word",
	})
	rapid.Check(t, func(t *rapid.T) {
		holds(t, strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "text"), ""), rapid.IntRange(1, 20).Draw(t, "step"))
	})
}

func FuzzText(f *testing.F) {
	for _, table := range []map[string]string{wellFormed, malformed} {
		for text := range table {
			f.Add(text[:min(len(text), 200)], uint8(0))
		}
	}
	f.Add("<<<TOOL_RESULT "+strings.Repeat("long", 30)+">>>", uint8(9))
	f.Fuzz(func(t *testing.T, text string, step uint8) { holds(t, strings.ToValidUTF8(text, ""), int(step)+1) })
}
