package oracle

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/muyu-harness/muyu/shared/api"
)

var (
	//go:embed zhouyi.txt
	zhouyi string
	//go:embed readings.txt
	readings string
)

// The places in a chapter that are not one of its six lines.
const (
	judgment  = 0
	allMoving = 7
)

// chapter is all that is written about one hexagram.
type chapter struct {
	api.Hexagram
	passages []api.Passage // by line
}

// book has the chapters by figure.
var book = sync.OnceValue(func() *[64]chapter {
	var chapters [64]chapter
	ours := paragraphs(readings)
	for i, classic := range paragraphs(zhouyi) {
		f, c := parseChapter(i+1, classic, ours[i])
		chapters[f] = c
	}
	return &chapters
})

// paragraphs splits a data file into lines by paragraph, and drops the first, which describes the file.
func paragraphs(file string) [][]string {
	var all [][]string
	for paragraph := range strings.SplitSeq(strings.TrimSpace(file), "\n\n") {
		all = append(all, strings.Split(paragraph, "\n"))
	}
	return all[1:]
}

// parseChapter needs no table of King Wen's order: a line's label has 九 if it is yang.
func parseChapter(number int, classic, ours []string) (figure, chapter) {
	name, pinyin, _ := strings.Cut(classic[0], " ")
	c := chapter{
		Hexagram: api.Hexagram{
			Number: number, Name: name, Pinyin: pinyin, English: strings.TrimPrefix(ours[0], name+" "),
			Symbol: string(rune('䷀' + number - 1)), Lines: make([]int, 6), Judgment: classic[1], Image: classic[2],
			Reading: api.Phrase{ZH: ours[1], EN: ours[4]},
			Do:      api.Phrase{ZH: strings.TrimPrefix(ours[2], "宜："), EN: strings.TrimPrefix(ours[5], "Do: ")},
			Dont:    api.Phrase{ZH: strings.TrimPrefix(ours[3], "忌："), EN: strings.TrimPrefix(ours[6], "Don't: ")},
		},
		passages: []api.Passage{{Hexagram: number, Line: judgment, Label: name + "·卦辞", Text: classic[1]}},
	}
	var f figure
	for i, line := range classic[3:] {
		label, text, _ := strings.Cut(line, "：")
		c.passages = append(c.passages, api.Passage{Hexagram: number, Line: i + 1, Label: name + "·" + label, Text: text})
		if i < 6 && strings.Contains(label, "九") {
			f, c.Lines[i] = f|1<<i, 1
		}
	}
	c.Lower, c.Upper = f.lower().describe(), f.upper().describe()
	c.FullName = c.Upper.Nature + c.Lower.Nature + name
	if c.Lower == c.Upper {
		c.FullName = name + "为" + c.Upper.Nature
	}
	return f, c
}
