package transcript

import (
	"bytes"
	"flag"
	"reflect"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// exchange has text in each place that people, models and commands can write.
func exchange(text string) (events []event.Event) {
	start, message, result := event.SessionStarted{}, event.MessageQueued{Message: "m"}, event.ToolFinished{Tool: text}
	start.Body.Cwd, message.Body.Text, result.Body.Output = text, text, text
	reply := event.ModelReplied{Body: event.Reply{Text: text, Reasoning: text, Calls: []event.ModelCall{{Tool: text, Arguments: text}}}}
	for _, p := range []any{start, message, event.TurnStarted{Message: "m"}, reply, result, event.ModelReplied{Summary: true}} {
		events = append(events, event.New("id", "s", p))
	}
	return events
}

func TestFileReadsBackHoweverItWasSaved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := exchange(rapid.String().Draw(t, "text"))
		file := strings.ReplaceAll(string(written(Line, events)), "\n", rapid.SampledFrom([]string{"\n", "\r\n", " \n\n"}).Draw(t, "line end"))
		switch rapid.IntRange(0, 2).Draw(t, "encoding") {
		case 1:
			file = "\ufeff" + strings.TrimSpace(file)
		case 2: // as Windows PowerShell redirects
			file, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		}
		if got, err := Parse(strings.NewReader(file)); err != nil || !reflect.DeepEqual(got, events) {
			t.Fatalf("got %s, %v", written(Line, got), err)
		}
	})
}

func TestBadFileNamesItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"# Title":                                                "not an event",
		`{"type":"turn.started","data":{"tu`:                     "not an event",
		"{\"type\":\"\xc4\xbe\xd3\xe3\"}":                        "not UTF-8",
		`{"role":"user"}`:                                        "no event has the type",
		`{"type":"turn.started","v":9}`:                          "newer Muyu",
		`{"type":"turn.started","data":[]}`:                      "data of turn.started",
		`{"type":"notice.posted","blob":"x"}`:                    "body is missing",
		`{"type":"session.started","session":"other","data":{}}`: "second session",
	} {
		_, err := Parse(strings.NewReader(string(written(Line, exchange("x"))) + line))
		if !api.Is(err, api.Invalid) || !strings.HasPrefix(err.Error(), "line 7: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestWhatIsReadCanBeWritten(t *testing.T) {
	events, err := Parse(strings.NewReader(`{"id":"a","type":"turn.started","time":"2026-01-01T00:00:00+24:00","data":{}}`))
	if got := string(written(Line, events)); err != nil || got != `{"id":"a","type":"turn.started","data":{}}`+"\n" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestNoTextChangesTheMarkdownsOutline(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\r", "\r\n", "```", "````", "~~~", "## User", "---", "<!--", "<script>", "  ", "x"})
	rapid.Check(t, func(t *rapid.T) {
		var page bytes.Buffer
		events := exchange(strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""))
		file := written(Markdown(Title(events)), events)
		if err := goldmark.Convert(file, &page); err != nil {
			t.Fatal(err)
		}
		var outline []string
		quoted := 0
		for line := range strings.Lines(page.String()) {
			quoted += strings.Count(line, "<blockquote>") - strings.Count(line, "</blockquote>")
			if quoted == 0 && strings.HasPrefix(line, "<h2>") {
				outline = append(outline, line)
			}
		}
		if strings.Join(outline, "") != "<h2>User</h2>\n<h2>Assistant</h2>\n<h2>Summary of the above</h2>\n" {
			t.Fatalf("%q from:\n%s", outline, file)
		}
	})
}

func written(format Format, events []event.Event) (file []byte) {
	for _, e := range events {
		file = append(file, format(e)...)
	}
	return file
}
