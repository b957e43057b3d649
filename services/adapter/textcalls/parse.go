package textcalls

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/api"
)

// call is one block of a reply.
type call struct {
	kind, tool string
	body       string // a command, or for a general block a JSON object
}

func (c call) String() string { return block(strings.TrimSpace(c.kind+" "+c.tool), c.body) }

func commandArguments(command string) string {
	return `{"command":"` + string(quote(command)) + `"}`
}

// reply is a model's reply, as far as it has been read.
type reply struct {
	passages []string // of prose
	calls    []call
	final    bool

	lines  strings.Builder // of the passage or the block that is open
	open   *call
	fence  string // that opened the code in which the prose now is
	indent int    // of that fence
	quoted bool   // there is a marker in code
	think  bool   // there is a tag of reasoning in the prose
}

func (r *reply) text() string { return strings.Join(r.passages, "\n\n") }

// parse reads a complete reply. Its error is for the model. It returns the prose before the error too.
func parse(text string) (*reply, error) {
	r := &reply{}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		if err := r.add(line); err != nil {
			return r, err
		}
	}
	if r.open != nil {
		return r, fmt.Errorf("the %s block was not closed by a line that holds only %s", r.open.kind, marker("END_"+r.open.kind))
	}
	switch trailing := r.endPassage(); {
	case trailing && len(r.calls) > 0:
		return r, errors.New("text followed the last block; stop at its end marker, and wait for the result")
	case r.think && len(r.calls) > 0:
		return r, errors.New("it mixed reasoning and blocks")
	case r.quoted && len(r.calls) == 0 && !r.final:
		return r, fmt.Errorf("its markers were inside a code fence, where they do not count; leave the fence out, or if this was your answer, put %s first", marker(final))
	}
	return r, nil
}

func (r *reply) add(line string) error {
	kind, tool := markerOf(line)
	switch {
	case r.open != nil && kind == "":
		r.lines.WriteString(strings.TrimRight(line, "\r\n"))
		r.lines.WriteByte('\n')
	case r.open != nil:
		return r.endBlock(kind)
	case r.fence != "" || kind == "":
		return r.addProse(line)
	case kind == "END_"+final && r.final, kind == final && len(r.calls) == 0:
		r.endPassage()
		r.final = true
	case strings.HasSuffix(kind, "_RESULT"):
		return errors.New("it held a result, which only the harness writes; stop after your block, and wait")
	case strings.HasPrefix(kind, "END_"):
		return fmt.Errorf("%s closed no block", marker(kind))
	case r.final || kind == final:
		return fmt.Errorf("it had both a block and %s; send blocks, wait for their results, and answer in a later reply", marker(final))
	case kind == general && tool == "":
		return fmt.Errorf("a block named no tool, as in %s", marker(general+" name"))
	case len(r.calls) == provider.MaxCalls:
		return fmt.Errorf("it had more than %d blocks", provider.MaxCalls)
	default:
		r.endPassage()
		r.open = &call{kind: kind, tool: tool}
	}
	return nil
}

func (r *reply) addProse(line string) error {
	r.lines.WriteString(line)
	bare := strings.TrimSpace(line)
	switch fence := fenceOf(bare); {
	// A fence that is indented four columns from the opening one is itself quoted.
	case r.fence != "" && fence == bare && strings.HasPrefix(fence, r.fence) && max(indentOf(line)-r.indent, r.indent-indentOf(line)) < 4:
		r.fence = ""
	case r.fence != "":
		r.quoted = r.quoted || hasMarker(bare)
	case fence != "":
		r.fence, r.indent = fence, indentOf(line)
	case !r.final && strings.Contains(bare, ">"):
		for i, piece := range strings.Split(bare, "`") { // odd pieces are code
			r.think = r.think || i%2 == 0 && strings.Contains(piece, "think>")
			if i%2 == 0 && hasMarker(piece) {
				return errors.New("a marker was misspelt, indented or not on a line of its own")
			}
		}
	}
	return nil
}

func hasMarker(text string) bool {
	return strings.Contains(text, "<<<") && lookalike().MatchString(text)
}

// fenceOf returns the backticks or tildes with which a line opens or closes Markdown code.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

func indentOf(line string) int {
	space := line[:strings.IndexAny(line, "`~")]
	return len(space) + 3*strings.Count(space, "\t")
}

// endPassage reports whether there was one.
func (r *reply) endPassage() bool {
	passage := strings.TrimSpace(r.lines.String())
	if r.lines.Reset(); passage != "" {
		r.passages = append(r.passages, passage)
	}
	return passage != ""
}

func (r *reply) endBlock(closer string) error {
	c := *r.open
	c.body = strings.TrimRight(r.lines.String(), "\n")
	bare := strings.TrimSpace(c.body)
	switch {
	case closer != "END_"+c.kind:
		return fmt.Errorf("the %s block met %s before its %s", c.kind, marker(closer), marker("END_"+c.kind))
	case strings.HasPrefix(bare, "```"):
		return errors.New("a block held a code fence; leave the fence out")
	case c.kind != general && bare == "":
		return fmt.Errorf("the %s block was empty", c.kind)
	case c.kind == general:
		c.body = cmp.Or(bare, "{}")
		var object map[string]json.RawMessage
		if err := api.DecodeStrict([]byte(c.body), &object); err != nil || object == nil {
			return fmt.Errorf("the arguments of %.80s: %w", c.tool, cmp.Or(err, errors.New("expected a JSON object")))
		}
		// The space keeps it a general block when it is written out again.
		if _, plain := plainCommand(c.tool, c.body); plain {
			c.body = strings.Replace(c.body, ":", ": ", 1)
		}
	}
	r.lines.Reset()
	r.open, r.calls = nil, append(r.calls, c)
	return nil
}
