package report

import (
	"encoding/csv"
	"io"
	"reflect"
	"strconv"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
)

// WriteCSV writes the rows. The columns have the names of the JSON fields, but for the first, which is the grouping.
func WriteCSV(out io.Writer, r api.LedgerReport) error {
	header := []string{string(r.By)}
	for field := range reflect.TypeFor[api.Figures]().Fields() {
		header = append(header, field.Tag.Get("json"))
	}
	records := [][]string{append(header, "p50_ms", "p95_ms", "folder")}
	for _, row := range r.Rows {
		record := []string{textCell(row.Key)}
		for _, value := range reflect.ValueOf(row.Figures).Fields() {
			if value.CanInt() {
				record = append(record, strconv.FormatInt(value.Int(), 10))
			} else {
				record = append(record, floatCell(new(value.Float())))
			}
		}
		records = append(records, append(record, floatCell(row.P50MS), floatCell(row.P95MS), textCell(row.Folder)))
	}
	return csv.NewWriter(out).WriteAll(records)
}

func floatCell(n *float64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatFloat(*n, 'f', -1, 64)
}

// textCell keeps a name from acting as a spreadsheet's formula, or as orders to a terminal.
func textCell(text string) string {
	text = terminal.Text(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
