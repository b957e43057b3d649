package page

import (
	"slices"
	"strconv"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxSpan is the column beyond which spans are ignored, so that a few bytes cannot become millions of cells.
const maxSpan = 64

// rowsOf lists the cells of a table's own rows, not those of tables within it.
func rowsOf(n *html.Node) (rows [][]*html.Node) {
	for child := range n.ChildNodes() {
		switch child.DataAtom {
		case atom.Thead, atom.Tbody, atom.Tfoot:
			rows = append(rows, rowsOf(child)...)
		case atom.Tr:
			cells := slices.DeleteFunc(slices.Collect(child.ChildNodes()), func(c *html.Node) bool { return !is(atom.Td, atom.Th)(c) })
			if len(cells) > 0 {
				rows = append(rows, cells)
			}
		}
	}
	return rows
}

func hasHeader(table *html.Node) bool {
	rows := rowsOf(table)
	return len(rows) > 1 && slices.ContainsFunc(rows, func(row []*html.Node) bool { return slices.ContainsFunc(row, is(atom.Th)) })
}

// fitsGrid reports whether a table holds data that one line per row can show.
// If not, it lays out a page, or has code whose lines must be kept.
func fitsGrid(table *html.Node, rows [][]*html.Node) bool {
	headed := hasHeader(table)
	misfit := first(table, func(n *html.Node) bool {
		return n.DataAtom == atom.Pre && (!headed || strings.Contains(codeText(n), "\n")) ||
			!headed && (n.DataAtom == atom.Table || isHeading(n))
	})
	wide := slices.ContainsFunc(rows, func(row []*html.Node) bool { return len(row) > 1 })
	return misfit == nil && attr(table, "role") != "presentation" && (headed || wide && len(rows) > 1)
}

func renderTable(ctx converter.Context, table *html.Node) string {
	rows := rowsOf(table)
	if !fitsGrid(table, rows) {
		return inner(ctx, table)
	}
	var out strings.Builder
	for caption := range table.ChildNodes() {
		if caption.DataAtom == atom.Caption {
			out.WriteString(inner(ctx, caption) + "\n\n")
		}
	}
	grid := layOut(rows, func(cell *html.Node) string { return cellText(ctx, cell) })
	width := len(slices.MaxFunc(grid, func(a, b []string) int { return len(a) - len(b) }))
	if width == 0 {
		return out.String()
	}
	for _, row := range slices.Insert(grid, 1, slices.Repeat([]string{"---"}, width)) {
		row = append(row, make([]string, width-len(row))...)
		out.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return out.String()
}

// layOut puts each cell in its column. One that spans rows is repeated in
// them if it is short, so that each row can be read alone.
func layOut(rows [][]*html.Node, text func(*html.Node) string) (grid [][]string) {
	type hanging struct {
		text    string
		lastRow int
	}
	above := map[int]hanging{} // by column
	for y, cells := range rows {
		var row []string
		fill := func() {
			for h, ok := above[len(row)]; ok && h.lastRow >= y; h, ok = above[len(row)] {
				row = append(row, h.text)
			}
		}
		for _, cell := range cells {
			fill()
			content, down := text(cell), span(cell, "rowspan", len(rows))
			repeated := content
			if len(content) > 100 {
				repeated = ""
			}
			for range span(cell, "colspan", max(1, maxSpan-len(row))) {
				if down > 1 && len(row) < maxSpan {
					above[len(row)] = hanging{repeated, y + down - 1}
				}
				row, content, repeated = append(row, content), "", ""
			}
		}
		fill()
		for len(row) > 0 && row[len(row)-1] == "" { // colspan="99" means "to the end"
			row = row[:len(row)-1]
		}
		grid = append(grid, row)
	}
	return grid
}

func span(cell *html.Node, name string, limit int) int {
	n, _ := strconv.Atoi(attr(cell, name))
	return min(max(n, 1), limit)
}

// cellText puts a cell on one line.
func cellText(ctx converter.Context, cell *html.Node) string {
	for n := range cell.Descendants() {
		if n.DataAtom == atom.Pre {
			n.DataAtom, n.Data = atom.Code, "code"
		}
	}
	var lines []string
	for line := range strings.Lines(string(ctx.UnEscapeContent([]byte(inner(ctx, cell))))) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, "<br>"), `\|`, "|"), "|", `\|`)
}
