package turn

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/live"
)

const lineWidth, outputLines = 110, 4

// progress writes the model's answer to standard output, and all else to standard error.
type progress struct {
	answer, aside io.Writer
	streaming     bool // both go to a terminal, so text is shown as it comes

	calls   map[string]string // what each open call is, in a line
	ended   map[string]bool   // streams whose event has come
	stream  string            // the one being shown
	shown   string            // its text so far
	midLine bool
	foreign bool  // the turn under way is someone else's, and its answer is not ours
	lost    error // the answer could not be written
	usage   event.Usage
	helped  bool // by subagents, whose tokens are in their own sessions
	start   time.Time
}

func newProgress(silent bool) *progress {
	p := &progress{answer: os.Stdout, aside: os.Stderr, calls: map[string]string{}, ended: map[string]bool{}, start: time.Now()}
	if silent {
		p.answer, p.aside = io.Discard, io.Discard
	} else {
		p.streaming = term.IsTerminal(int(os.Stdout.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
	}
	return p
}

// note writes lines of Muyu's own, which the caller has made safe.
func (p *progress) note(format string, args ...any) {
	p.endLine()
	fmt.Fprintf(p.aside, format+"\n", args...)
}

func (p *progress) endLine() {
	if p.midLine {
		p.write(p.answer, "\n")
	}
}

func (p *progress) write(w io.Writer, text string) {
	if text != "" {
		if _, err := fmt.Fprint(w, terminal.Text(text)); err != nil && w == p.answer {
			p.lost = err
		}
		p.midLine = !strings.HasSuffix(text, "\n")
	}
}

// delta shows a reply or a command's output as it comes. Reasoning stays folded.
func (p *progress) delta(d live.Delta) {
	if _, isCall := p.calls[d.Stream]; p.ended[d.Stream] || d.Kind == live.Output && !isCall {
		return
	}
	if d.Stream != p.stream {
		p.endLine()
		if p.stream, p.shown = d.Stream, ""; d.Kind == live.Reasoning {
			p.note("… thinking")
		}
	}
	if d.Kind == live.Reasoning {
		return
	}
	if d.Reset {
		d.Text = strings.TrimPrefix(d.Text, p.shown)
	}
	p.write(p.answer, d.Text)
	if d.Kind == live.Text || p.shown == "" {
		p.shown += d.Text
	}
}

// end closes a stream, and returns what has been shown of it.
func (p *progress) end(stream string) string {
	if p.streaming {
		p.ended[stream] = true
	}
	if stream != p.stream {
		return ""
	}
	return p.shown
}

func (p *progress) event(e event.Event, payload any) {
	switch v := payload.(type) {
	case *event.ModelReplied:
		p.replied(e.ID, v)
	case *event.ModelFailed:
		if p.end(e.ID); v.RetryMS > 0 {
			cause, _, _ := strings.Cut(v.Body.Error, "; ")
			p.note("↻ %s; retrying in %.1f s", terminal.Line(cause, 2*lineWidth), float64(v.RetryMS)/1000)
		}
	case *event.CompactionStarted:
		p.note("… summarising the history")
	case *event.TodoUpdated:
		for _, item := range v.Body.Items {
			p.note("  %s %s", map[event.TodoStatus]string{"pending": "○", "doing": "◐", "done": "●"}[item.Status], terminal.Line(item.Text, lineWidth))
		}
	case *event.SubagentStarted:
		p.helped = true
		p.note("▸ %s (session %s)", p.describe(v.Call, "task"), v.Subagent)
	case *event.ToolStarted:
		p.note("▸ %s", p.describe(v.Call, v.Tool))
	case *event.ToolFinished:
		p.finished(v)
	case *event.TurnFinished:
		if v.Outcome == event.TurnFailed {
			p.endLine()
			return
		}
		var besides string
		if p.helped {
			besides = ", and the subagents' (see `muyu ledger`)"
		}
		p.note("— %s: %d steps, %.1f s, %d tokens in (%d cached), %d out%s; session %s",
			v.Outcome, v.Steps, time.Since(p.start).Seconds(), p.usage.Prompt, p.usage.Cached, p.usage.Completion, besides, e.Session)
	}
}

func (p *progress) replied(stream string, v *event.ModelReplied) {
	p.usage.Prompt, p.usage.Cached, p.usage.Completion = p.usage.Prompt+v.Usage.Prompt, p.usage.Cached+v.Usage.Cached, p.usage.Completion+v.Usage.Completion
	rest, continues := strings.CutPrefix(v.Body.Text, p.end(stream))
	if !continues {
		p.endLine()
	}
	w := p.answer
	if (p.foreign || v.Summary || len(v.Body.Calls) > 0) && !p.streaming {
		w = p.aside
	}
	if p.write(w, rest); p.midLine {
		p.write(w, "\n")
	}
	for _, call := range v.Body.Calls {
		p.calls[call.Call] = terminal.Line(call.Tool+" "+strings.ReplaceAll(target(json.RawMessage(call.Arguments)), "\n", " ⏎ "), lineWidth)
	}
}

func (p *progress) describe(call, tool string) string {
	if line, ok := p.calls[call]; ok {
		return line
	}
	return terminal.Line(tool, lineWidth)
}

// target is the argument that says most about a call.
func target(args json.RawMessage) string {
	var fields map[string]any
	_ = json.Unmarshal(args, &fields) // otherwise it is shown as it is
	for _, name := range []string{"command", "pattern", "path", "query", "url", "question", "prompt", "name", "reason"} {
		if value, ok := fields[name].(string); ok {
			return value
		}
	}
	return string(args)
}

func (p *progress) finished(v *event.ToolFinished) {
	defer delete(p.calls, v.Call)
	if v.Outcome == event.OK && (v.Tool == "todo" || v.Tool == "ask_user") { // shown already
		return
	}
	var b strings.Builder
	if v.Incarnation == "" {
		fmt.Fprintf(&b, "▸ %s\n", p.describe(v.Call, v.Tool))
	}
	if output := strings.TrimSpace(v.Body.Output); p.end(v.Call) == "" && output != "" {
		lines := strings.Split(output, "\n")
		if hidden := len(lines) - outputLines; hidden > 0 {
			lines = append([]string{fmt.Sprintf("… %d lines before", hidden)}, lines[hidden:]...)
		}
		for _, line := range lines {
			fmt.Fprintf(&b, "  │ %s\n", terminal.Line(line, 2*lineWidth))
		}
	}
	verdict := "✗ " + string(v.Outcome)
	switch {
	case v.Outcome == event.OK:
		verdict = "✓"
	case v.Outcome == event.Failed && v.Exit != nil:
		verdict = fmt.Sprint("✗ exit ", *v.Exit)
	}
	if v.Incarnation != "" {
		verdict += fmt.Sprintf("  %.0f ms", v.MS)
	}
	p.note("%s  %s", b.String(), verdict)
}
