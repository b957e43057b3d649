// Package report writes the ledger's report for a terminal or a spreadsheet.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
)

// widestName bounds a cell that holds other people's text.
const widestName = 200

// WriteText writes the whole report as tables.
func WriteText(out io.Writer, r api.LedgerReport) error {
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, "功德 Merit: %s today, %s in all. Combo %s (best %s). Streak %d d.\n",
		count(r.Today.Merit), count(r.Total.Merit), count(r.Combo), count(r.BestCombo), r.Streak)
	if len(r.Rows) == 0 {
		fmt.Fprintf(w, "\nNothing is recorded from %s to %s.\n", cmp.Or(r.Since, "the start"), cmp.Or(r.Until, "now"))
		return w.Flush()
	}
	if r.By != api.ByTool {
		writeTable(w, workTable(r))
	}
	if len(r.Tools) > 0 {
		writeTable(w, toolTable(r.Tools))
	}
	if len(r.Failures) > 0 {
		writeTable(w, failureTable(r.Failures))
	}
	var earned []string
	for _, a := range r.Achievements {
		if !a.Earned.IsZero() {
			earned = append(earned, a.Name.ZH+" "+a.Name.EN)
		}
	}
	if len(earned) > 0 {
		fmt.Fprintf(w, "\nAchievements, %d of %d: %s\n", len(earned), len(r.Achievements), strings.Join(earned, ", "))
	}
	return w.Flush()
}

func workTable(r api.LedgerReport) [][]string {
	table := [][]string{{strings.ToUpper(string(r.By)), "MERIT", "CALLS", "FAILED", "RATE", "TOKENS IN", "CACHED", "OUT", "COST", ""}}
	for _, row := range append(r.Rows, api.LedgerRow{Key: "total", Figures: r.Figures}) {
		table = append(table, []string{
			terminal.Line(cmp.Or(row.Key, "(none)"), widestName), count(row.Merit), count(row.Calls), count(row.Tribulations),
			percent(row.FailureRate, row.Calls), count(row.PromptTokens), percent(row.CacheRate, row.PromptTokens),
			count(row.CompletionTokens), cost(row.Figures), terminal.Line(row.Folder, widestName),
		})
	}
	return table
}

func toolTable(tools []api.LedgerRow) [][]string {
	table := [][]string{{"TOOL", "CALLS", "FAILED", "RATE", "P50", "P95", "TIME", "DENIED", "CANCELLED", "UNKNOWN", ""}}
	for _, row := range tools {
		table = append(table, []string{
			terminal.Line(row.Key, widestName), count(row.Calls), count(row.Tribulations), percent(row.FailureRate, row.Calls),
			duration(row.P50MS), duration(row.P95MS), duration(&row.ToolMS), count(row.Denied), count(row.Cancelled), count(row.Unknown), "",
		})
	}
	return table
}

func failureTable(failures []api.FailureCount) [][]string {
	table := [][]string{{"FAILURE", "TIMES", ""}}
	for _, f := range failures {
		kind := f.Tool + ": " + f.Code
		if f.Exit != 0 {
			kind += " " + strconv.Itoa(f.Exit)
		}
		table = append(table, []string{terminal.Line(kind, widestName), count(f.Count), ""})
	}
	return table
}

// writeTable sets the first column to the left and figures to the right. The
// last column is not padded, so it can hold text of any width, such as Chinese.
func writeTable(w io.Writer, table [][]string) {
	last := len(table[0]) - 1
	widths := make([]int, last)
	for _, row := range table {
		for i := range widths {
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	fmt.Fprintln(w)
	for _, row := range table {
		for i, width := range widths {
			if padding := strings.Repeat(" ", width-utf8.RuneCountInString(row[i])); i == 0 {
				row[i] += padding
			} else {
				row[i] = padding + row[i]
			}
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(row, "  "), " "))
	}
}

func count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for at := len(digits) - 3; at > 0 && n > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func percent(share float64, of int64) string {
	if of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%%", share*100)
}

// cost never passes off an unknown price as nothing.
func cost(f api.Figures) string {
	switch {
	case f.CostUSD == 0:
		return "-"
	case f.Unpriced > 0:
		return fmt.Sprintf("≥$%.4f", f.CostUSD)
	}
	return fmt.Sprintf("$%.4f", f.CostUSD)
}

func duration(ms *float64) string {
	switch {
	case ms == nil:
		return "-"
	case *ms < 999.5:
		return fmt.Sprintf("%.3gms", *ms)
	case *ms < 60_000:
		return fmt.Sprintf("%.3gs", *ms/1000)
	}
	return (time.Duration(*ms/1000) * time.Second).String()
}
