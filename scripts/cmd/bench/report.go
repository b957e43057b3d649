package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
)

// report prints a Markdown table, and says whether every target was measured and met.
func report(w io.Writer, targets []target, figures []figure) (met bool) {
	met = true
	fmt.Fprintln(w, "| Name | Work | Through | 1 × | 10 × | Must |\n|---|---|---|---|---|---|")
	for _, t := range targets {
		own := slices.DeleteFunc(slices.Clone(figures), func(f figure) bool { return f.benchmark != t.benchmark || f.unit != t.unit })
		if len(own) == 0 {
			met = false
			fmt.Fprintf(w, "| `%s` | %s | **not measured** | | | %s |\n", t.name, t.work, t.goal())
		}
		name, work, goal := "`"+t.name+"`", t.work, t.goal()
		for _, small := range own {
			if small.size != usual {
				continue
			}
			ok, largeOK, large := t.holds(small.value), true, ""
			if i := slices.IndexFunc(own, func(f figure) bool { return f.size == tenfold && f.through == small.through }); i >= 0 {
				largeOK = t.scales(small.value, own[i].value)
				large = cell(own[i].value, largeOK)
			}
			met = met && ok && largeOK
			fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %s |\n", name, work, small.through, cell(small.value, ok), large, goal)
			name, work, goal = "", "", ""
		}
	}
	return met
}

// cell is a value to three digits, in bold if it misses.
func cell(value float64, ok bool) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	text := strconv.FormatFloat(rounded, 'f', -1, 64)
	if !ok {
		return "**" + text + "**"
	}
	return text
}
