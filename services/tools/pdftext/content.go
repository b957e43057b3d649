package pdftext

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ledongthuc/pdf"
)

// matrix is PDF's [a b c d e f].
type matrix [6]float64

func identity() matrix { return matrix{1, 0, 0, 1, 0, 0} }

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) times(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// state is the part of the graphics state that places text.
type state struct {
	page                                     matrix
	font                                     *font
	size, leading, spacing, wordGap, stretch float64
}

// pen follows a page's drawing. A PDF has no words or lines, only glyphs at
// places, so spaces and line breaks are inferred from the gaps between them.
type pen struct {
	*document
	state
	saved      []state
	text, line matrix
	endX, endY float64 // where the last string ended, on the page
	actual     *string // if set, what the glyphs now being drawn really say
	out        strings.Builder
}

func operands(stack *pdf.Stack) []pdf.Value {
	args := make([]pdf.Value, stack.Len())
	for i := range slices.Backward(args) {
		args[i] = stack.Pop()
	}
	return args
}

// draw interprets a content stream, and the forms that it draws to a given depth.
func (p *pen) draw(content, resources pdf.Value, depth int) {
	named := map[string]*font{}
	p.interpret(content, func(stack *pdf.Stack, op string) {
		args := operands(stack)
		var n matrix // the numbers among them
		for i := range min(len(args), len(n)) {
			n[i] = args[i].Float64()
		}
		if len(args) == 0 {
			args = []pdf.Value{{}}
		}
		switch name := args[0].Name(); op {
		case "Tf":
			if named[name] == nil {
				named[name] = p.fontOf(resources.Key("Font").Key(name))
			}
			p.font, p.size = named[name], n[1]
		case "Do":
			if form := resources.Key("XObject").Key(name); form.Key("Subtype").Name() == "Form" {
				p.drawForm(form, resources, depth-1)
			}
		case "'", `"`:
			p.move("T*", n)
			p.show(args[len(args)-1])
		case "BDC":
			if v := args[len(args)-1].Key("ActualText"); v.Kind() == pdf.String {
				p.actual = new(v.Text())
			}
		case "EMC":
			p.actual = nil
		case "Tj":
			p.show(args[0])
		case "TJ":
			for i := range args[0].Len() {
				p.show(args[0].Index(i))
			}
		default:
			p.move(op, n)
		}
	})
}

func (p *pen) drawForm(form, resources pdf.Value, depth int) {
	if depth < 0 {
		panic(fmt.Sprintf("a form in it draws itself, or its forms are nested over %d deep", maxNesting))
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	outer := p.state
	p.draw(form, resources, depth)
	p.state = outer
}

// fontOf loads each font once per document.
func (p *pen) fontOf(v pdf.Value) *font {
	key := v.String()
	if p.fonts[key] == nil {
		p.fonts[key] = p.loadFont(v)
	}
	return p.fonts[key]
}

// move performs the operators that only change the state.
func (p *pen) move(op string, n matrix) {
	startLine := func(m matrix) { p.line, p.text = m, m }
	switch op {
	case "q":
		p.saved = append(p.saved, p.state)
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			p.state, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		p.page = n.times(p.page)
	case "BT":
		startLine(identity())
	case "Tm":
		startLine(n)
	case "TD":
		p.leading = -n[1]
		fallthrough
	case "Td":
		startLine(shift(n[0], n[1]).times(p.line))
	case "T*":
		startLine(shift(0, -p.leading).times(p.line))
	case "TL":
		p.leading = n[0]
	case "Tc":
		p.spacing = n[0]
	case "Tw":
		p.wordGap = n[0]
	case "Tz":
		p.stretch = n[0] / 100
	}
}

// show draws a string, or for a number moves back by that many thousandths of the font's size.
func (p *pen) show(v pdf.Value) {
	advance := func(x float64) { p.text = shift(x*p.stretch, 0).times(p.text) }
	if v.Kind() != pdf.String || p.font == nil {
		advance(-v.Float64() / 1000 * p.size)
		return
	}
	text, width, glyphs := p.font.show(v.RawString())
	if p.actual != nil {
		text, *p.actual = *p.actual, ""
	}
	p.separate()
	p.out.WriteString(text)
	advance(width*p.size + float64(glyphs)*p.spacing + float64(strings.Count(v.RawString(), " ")*(2-p.font.codeSize))*p.wordGap)
	end := p.text.times(p.page)
	p.endX, p.endY = end[4], end[5]
}

// separate writes what the gap since the last string stands for.
func (p *pen) separate() {
	at := p.text.times(p.page)
	// The gap is measured along the line and across it, in units of the font's size.
	unit := (at[0]*at[0] + at[1]*at[1]) * p.size
	dx, dy := at[4]-p.endX, at[5]-p.endY
	along, across := (dx*at[0]+dy*at[1])/unit, math.Abs((dy*at[0]-dx*at[1])/unit)
	switch {
	case across > 1.9:
		p.out.WriteString("\n\n")
	case across > 0.7:
		p.out.WriteByte('\n')
	case (along > 0.15 || along < -1) && !strings.HasSuffix(p.out.String(), " "):
		p.out.WriteByte(' ')
	}
}
