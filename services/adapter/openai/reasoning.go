package openai

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/muyu-harness/muyu/shared/event"
)

const thinkOpen, thinkClose = "<think>", "</think>"

// thinkSplitter sends a leading <think> block to reasoning and the rest to
// text, wherever the chunks are cut.
type thinkSplitter struct {
	text, reasoning io.Writer
	place           place
	held            string // what may yet turn out to be a tag
}

type place int

const (
	atStart place = iota
	inThought
	afterThought
	inText
)

func (s *thinkSplitter) add(piece string) {
	piece, s.held = s.held+piece, ""
	if s.place == atStart {
		lead := strings.TrimLeft(piece, " \r\n")
		switch rest, opened := strings.CutPrefix(lead, thinkOpen); {
		case opened:
			s.place, piece = inThought, rest
		case strings.HasPrefix(thinkOpen, lead) && len(piece) < 256:
			s.held = piece
			return
		default:
			s.place = inText
		}
	}
	if s.place == inThought {
		thought, rest, closed := strings.Cut(piece, thinkClose)
		if at := strings.LastIndexByte(thought, '<'); !closed && at >= 0 && strings.HasPrefix(thinkClose, thought[at:]) {
			thought, s.held = thought[:at], thought[at:]
		}
		if write(s.reasoning, thought); !closed {
			return
		}
		s.place, piece = afterThought, rest
	}
	if s.place == afterThought {
		if piece = strings.TrimLeft(piece, " \r\n"); piece != "" {
			s.place = inText
		}
	}
	write(s.text, piece)
}

func (s *thinkSplitter) end() {
	if s.place == inThought {
		write(s.reasoning, s.held)
	} else {
		write(s.text, s.held)
	}
	s.held = ""
}

// splitUnopened serves templates that put <think> in the prompt, so that the
// reply has only the closing tag, on a line of its own.
func splitUnopened(content string) (reasoning, text string) {
	thought, rest, closed := strings.Cut(content, "\n"+thinkClose+"\n")
	if !closed || strings.Contains(thought, thinkOpen) || strings.Count(thought, "```")%2 == 1 {
		return "", content
	}
	return thought, strings.TrimLeft(rest, "\r\n")
}

// details joins the pieces of OpenRouter's reasoning_details, which it streams
// a few words at a time and expects back as whole blocks.
type details struct {
	blocks []*detail
	size   int
}

// blockCost is about the memory of an empty block, in bytes.
const blockCost = 128

type detail struct {
	fields map[string]any
	prose  strings.Builder
}

// proseField is the field of a block that arrives in pieces, if it has one.
func proseField(block map[string]any) string {
	switch block["type"] {
	case "reasoning.text":
		return "text"
	case "reasoning.summary":
		return "summary"
	}
	return ""
}

func (d *details) add(piece map[string]any) {
	field := proseField(piece)
	if n := len(d.blocks); n == 0 || field == "" || proseField(d.blocks[n-1].fields) != field || index(d.blocks[n-1].fields) != index(piece) {
		d.blocks = append(d.blocks, &detail{fields: map[string]any{}})
		d.size += blockCost
	}
	block := d.blocks[len(d.blocks)-1]
	for name, value := range piece {
		if text, _ := value.(string); name == field {
			block.prose.WriteString(text)
			d.size += len(text)
		} else if value != nil && value != "" {
			if block.fields[name] == nil {
				d.size += len(name) + len(event.JSON(value))
			}
			block.fields[name] = value
		}
	}
}

func index(block map[string]any) float64 {
	i, _ := block["index"].(float64)
	return i
}

func (d *details) finish() []json.RawMessage {
	var blocks []json.RawMessage
	for _, block := range d.blocks {
		if field := proseField(block.fields); field != "" {
			block.fields[field] = block.prose.String()
		}
		blocks = append(blocks, event.JSON(block.fields))
	}
	return blocks
}
