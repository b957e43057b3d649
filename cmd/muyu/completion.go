package main

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/muyu-harness/muyu/shared/event"
)

// The scripts know no command: at each Tab they ask the binary, so they last through upgrades.
//
//go:embed completions
var completionScripts embed.FS

// completeWord is what they call. The words so far follow, and then the one
// being typed, behind a colon, since Windows PowerShell drops an empty argument.
const completeWord = "__complete"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"One of: ${enum}."`
}

func (c completionCommand) Run() error {
	script, err := completionScripts.ReadFile("completions/muyu." + strings.Replace(c.Shell, "powershell", "ps1", 1))
	if err == nil {
		_, err = os.Stdout.Write(script)
	}
	return err
}

// printCompletions prints a word, a tab and its help on each line. With none, the shell offers files.
func printCompletions(root *kong.Node, args []string) error {
	last := len(args) - 1
	typed := strings.TrimPrefix(args[last], ":")
	var out strings.Builder
	for _, c := range choices(root, args[:last], strings.HasPrefix(typed, "-")) {
		if c.word != "" && strings.HasPrefix(c.word, typed) {
			fmt.Fprintf(&out, "%s\t%s\n", c.word, c.help)
		}
	}
	_, err := fmt.Print(out.String())
	return err
}

type choice struct{ word, help string }

// choices lists what may follow words: flags if wantFlag is set, or else commands and values.
func choices(node *kong.Node, words []string, wantFlag bool) (found []choice) {
	var pending *kong.Value // a flag that still lacks its value
	arguments := 0
	for _, word := range words {
		child := slices.IndexFunc(node.Children, func(c *kong.Node) bool { return c.Name == word })
		switch {
		case word == "--":
			return nil
		case word == "=": // bash parts --flag=value in three
		case pending != nil:
			pending = nil
		case strings.HasPrefix(word, "-"):
			for _, f := range flagsOf(node) {
				if (word == "--"+f.Name || word == "-"+string(f.Short)) && !f.IsBool() {
					pending = f.Value
				}
			}
		case child >= 0:
			node = node.Children[child]
		default:
			arguments++
		}
	}
	switch {
	case pending != nil:
		return valuesOf(pending)
	case wantFlag:
		for _, f := range flagsOf(node) {
			found = append(found, choice{"--" + f.Name, f.Help})
		}
	case arguments < len(node.Positional):
		return valuesOf(node.Positional[arguments])
	case arguments == 0:
		for _, c := range node.Children {
			if !c.Hidden {
				found = append(found, choice{c.Name, c.Help})
			}
		}
	}
	return found
}

func flagsOf(node *kong.Node) []*kong.Flag {
	if node.DefaultCmd != nil {
		node = node.DefaultCmd
	}
	return slices.Concat(node.AllFlags(true)...)
}

func valuesOf(v *kong.Value) (found []choice) {
	values := v.EnumSlice()
	if _, isMode := v.Target.Interface().(event.Mode); isMode {
		values = []string{string(event.Plan), string(event.Ask), string(event.Auto), string(event.Full)}
	} else if v.Enum == "" && v.Flag != nil && strings.Contains(v.Flag.PlaceHolder, "|") {
		values = strings.Split(v.Flag.PlaceHolder, "|")
	}
	for _, value := range values {
		found = append(found, choice{word: value})
	}
	return found
}
