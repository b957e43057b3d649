package main

import (
	"fmt"
	"os"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/event"
)

func printJSON(v any) error { return terminal.WriteJSON(os.Stdout, event.JSON(v)) }

func printUnless(err error, v any) error {
	if err != nil {
		return err
	}
	return printJSON(v)
}

// printRows aligns cells of other people's text.
func printRows(rows [][]string) error {
	table := terminal.NewTable(os.Stdout)
	for _, row := range rows {
		for i, cell := range row {
			if i > 0 {
				fmt.Fprint(table, "\t")
			}
			fmt.Fprint(table, terminal.Line(cell, 400))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
