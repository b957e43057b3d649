package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/doctor"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
)

type doctorCommand struct {
	JSON bool `help:"Print JSON."`
}

func (d doctorCommand) Run(ctx context.Context) error {
	findings := doctor.Examine(ctx)
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if d.JSON {
		if err := printJSON(map[string]any{"checks": findings}); err != nil {
			return err
		}
	} else {
		printFindings(findings)
	}
	if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.State == doctor.Fault }) {
		return exitCode(1)
	}
	return nil
}

func printFindings(findings []doctor.Finding) {
	for _, f := range findings {
		text := f.Detail
		if f.Remedy != "" {
			text += "\nRemedy: " + f.Remedy
		}
		fmt.Printf("%-7s  %-8s  %s\n", f.State, f.Check, strings.ReplaceAll(terminal.Text(text), "\n", "\n"+strings.Repeat(" ", 19)))
	}
}
