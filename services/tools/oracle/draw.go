package oracle

import (
	"fmt"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
)

// Draw sets a reading out as text, for a terminal or a model.
func Draw(c api.Cast) string {
	var b strings.Builder
	if c.Question != "" {
		fmt.Fprintf(&b, "所问 Question  %s\n\n", c.Question)
	}
	name(&b, "本卦 Primary", c.Primary)
	if c.Changed != nil {
		name(&b, "变卦 Changed", *c.Changed)
	}
	name(&b, "互卦 Nuclear", c.Nuclear)
	b.WriteString("\n")
	for n := 6; n >= 1; n-- {
		b.WriteString(strings.TrimRight(drawLine(c, n), " ") + "\n")
	}
	fmt.Fprintf(&b, "  %s宫%s·%s\n\n", c.Najia.Palace, c.Najia.Element, c.Najia.Stage)
	for _, p := range c.Texts {
		fmt.Fprintf(&b, "%s：%s\n", p.Label, p.Text)
	}
	t, h := c.TiYong, c.Primary
	fmt.Fprintf(&b, "体%s%s，用%s%s，%s。\n\n", t.Ti.Name, t.Ti.Element, t.Yong.Name, t.Yong.Element, t.Relation)
	fmt.Fprintf(&b, "%s\n宜：%s\n忌：%s\n%s\n\n", h.Reading.ZH, h.Do.ZH, h.Dont.ZH, t.Meaning.ZH)
	fmt.Fprintf(&b, "%s\nDo: %s\nDon't: %s\n%s\n\n", h.Reading.EN, h.Do.EN, h.Dont.EN, t.Meaning.EN)
	b.WriteString(c.At.Format(time.RFC3339))
	if k := c.Calendar; k != nil {
		fmt.Fprintf(&b, "  农历%s  %s年 %s月 %s日 %s时  旬空%s", k.Lunar, k.Year, k.Month, k.Day, k.Hour, k.Xunkong)
	}
	fmt.Fprintf(&b, "\n六掷 Tosses %v  字数 Length %d  仅供娱乐 For fun only\n", c.Tosses, c.QuestionLength)
	return b.String()
}

func name(b *strings.Builder, role string, h api.Hexagram) {
	fmt.Fprintf(b, "%s  %s %2d %s  %s, %s\n", role, h.Symbol, h.Number, h.FullName, h.Pinyin, h.English)
}

// drawLine is one row of the chart. Its columns line up because every cell of a
// column has the same number of wide characters.
func drawLine(c api.Cast, n int) string {
	strokes := [2]string{"━━━━   ━━━━", "━━━━━━━━━━━"}
	line, mark, place := c.Najia.Lines[n-1], " ", "  "
	switch c.Tosses[n-1] {
	case 6:
		mark = "x"
	case 9:
		mark = "o"
	}
	switch n {
	case c.Najia.Shi:
		place = "世"
	case c.Najia.Ying:
		place = "应"
	}
	row := fmt.Sprintf("  %s %s%s%s  %s %s %s", line.Spirit, line.Relation, line.Ganzhi, line.Element, strokes[c.Primary.Lines[n-1]], mark, place)
	if c.Changed != nil {
		row += "   " + strokes[c.Changed.Lines[n-1]]
	}
	if to := line.Changed; to != nil {
		row += "  " + to.Relation + to.Ganzhi + to.Element
	}
	return row
}
