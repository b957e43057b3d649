package main

import (
	"fmt"
	"os"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/home"
)

type statusCommand struct {
	JSON bool `help:"Print JSON."`
}

// Run needs no settings, so that it works when they are broken.
func (s statusCommand) Run() error {
	dir, err := home.Open()
	if err != nil {
		return err
	}
	running := []home.Process{}
	table := terminal.NewTable(os.Stdout)
	for _, name := range supervisor.Services() {
		if p, ok := dir.Lookup(name); ok {
			running = append(running, home.Process{Name: name, PID: p.PID, Addr: p.Addr})
			fmt.Fprintf(table, "%s\tpid %d\t%s\n", name, p.PID, p.Addr)
		} else {
			fmt.Fprintf(table, "%s\tstopped\t\n", name)
		}
	}
	named := dir.Named()
	for _, p := range named {
		fmt.Fprintf(table, "%s\tpid %d\t%s\n", p.Name, p.PID, p.Addr)
	}
	switch {
	case s.JSON:
		return printJSON(map[string]any{"services": running})
	case len(running)+len(named) == 0:
		fmt.Println("Muyu is not running. Start it with `muyu`.")
		return nil
	}
	return table.Flush()
}
