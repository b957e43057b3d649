package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/terminal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

type modelCommands struct {
	Models modelsCommand `cmd:"" help:"List the models that a session can use."`
	Login  loginCommands `embed:""`
}

type modelsCommand struct {
	Provider string `arg:"" optional:"" help:"Ask this provider's server which models it has."`
	JSON     bool   `help:"Print JSON."`
}

func (m modelsCommand) Run(ctx context.Context, cfg config.Config) error {
	return withClient(ctx, cfg, func(ctx context.Context, c *client) error {
		list, err := api.ListModels.Insist(ctx, c.Conn, api.ListModelsRequest{Provider: m.Provider})
		switch {
		case err != nil:
			return err
		case m.JSON:
			return printJSON(list)
		case len(list.Models) == 0:
			fmt.Println("The server has no models.")
			return nil
		}
		notes, err := printModels(list.Models)
		if m.Provider == "" {
			notes = append(notes, fmt.Sprintf("Any model of these works as PROVIDER/NAME, and `muyu models PROVIDER` lists them: %s.", strings.Join(list.Open, ", ")))
		}
		for _, note := range notes {
			fmt.Printf("\n%s\n", terminal.Text(note))
		}
		return err
	})
}

// printModels returns each distinct problem.
func printModels(models []api.ModelInfo) (problems []string, _ error) {
	table := terminal.NewTable(os.Stdout)
	fmt.Fprintln(table, "MODEL\tTOOLS\tCONTEXT\t$/M IN, CACHED, OUT\tNOTES")
	for _, m := range models {
		size, prices := "-", "-"
		if m.Context > 0 {
			size = strconv.Itoa(m.Context)
		}
		if p := m.Prices; p != nil {
			prices = fmt.Sprintf("%g, %g, %g", p.Input, cmp.Or(p.Cached, p.Input), p.Output)
		}
		var notes []string
		if m.Default {
			notes = append(notes, "default")
		}
		if m.Images {
			notes = append(notes, "images")
		}
		if m.Problem != "" {
			notes = append(notes, "not set up")
			if !slices.Contains(problems, m.Problem) {
				problems = append(problems, m.Problem)
			}
		}
		name := strings.Join(strings.Fields(terminal.Text(m.Model)), " ")
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", name, m.Protocol, size, prices, strings.Join(notes, ", "))
	}
	return problems, table.Flush()
}
