package main

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// examples has a paragraph for Muyu as a whole, and then a line for each example of a command.
//
//go:embed examples.txt
var examples string

func helpWithExamples(options kong.HelpOptions, ctx *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	heading := "\nExamples:\n"
	for _, line := range examplesOf(ctx.Selected()) {
		if _, err := fmt.Fprintf(ctx.Stdout, "%s  %s\n", heading, line); err != nil {
			return err
		}
		heading = ""
	}
	return nil
}

// examplesOf takes nil for Muyu as a whole.
func examplesOf(command *kong.Node) (lines []string) {
	overview, rest, _ := strings.Cut(strings.ReplaceAll(examples, "\r", ""), "\n\n")
	if command == nil {
		return strings.Split(overview, "\n")
	}
	for line := range strings.SplitSeq(rest, "\n") {
		if strings.HasPrefix(line+" ", command.FullPath()+" ") {
			lines = append(lines, line)
		}
	}
	return lines
}
