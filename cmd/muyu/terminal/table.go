package terminal

import (
	"io"
	"strings"

	"golang.org/x/text/width"
)

// Table aligns the tab-separated lines that are written to it. Unlike
// text/tabwriter, it knows that a Chinese character takes two columns.
type Table struct {
	strings.Builder
	out io.Writer
}

// NewTable returns a table that Flush prints to out.
func NewTable(out io.Writer) *Table { return &Table{out: out} }

// Flush prints the table.
func (t *Table) Flush() error {
	var rows [][]string
	widest := map[int]int{}
	for line := range strings.Lines(t.String()) {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range row {
			widest[i] = max(widest[i], columns(cell))
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			row[i] += strings.Repeat(" ", widest[i]-columns(cell))
		}
		text.WriteString(strings.TrimRight(strings.Join(row, "  "), " ") + "\n")
	}
	_, err := io.WriteString(t.out, text.String())
	return err
}

func columns(s string) (n int) {
	for _, r := range s {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
		n++
	}
	return n
}
